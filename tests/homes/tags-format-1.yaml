format: 1
datasets:
  bible:
    first:
      crosses_context:
        value: 'yes'
        note: '1901'
