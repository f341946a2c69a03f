def cards():
    return []
