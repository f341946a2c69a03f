"""A participant without a browser, on Streamlit's own websocket. The load test uses it too."""

import html
import http.client
import random
import re
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


def request(port, method, path, cookie="", **fields):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    headers = {"Cookie": cookie, "Content-Type": "application/x-www-form-urlencoded"}
    connection.request(method, path, urlencode(fields) if fields else None, headers)
    response = connection.getresponse()
    response.text = response.read().decode(errors="replace")
    connection.close()
    return response


def join(port, code, name, path="/join"):
    response = request(port, "POST", path, code=code, name=name)
    assert response.status == 303, response.text
    return response.getheader("Set-Cookie").partition(";")[0]


class Client:
    def __init__(self, port, cookie):
        self.port, self.cookie = port, cookie
        self.page, self.query, self.elements, self.values, self.received = "", "", {}, {}, b""
        self.connect()

    def connect(self):
        self.socket = connect(
            f"ws://127.0.0.1:{self.port}/_stcore/stream",
            additional_headers={"Cookie": self.cookie},
            subprotocols=["streamlit"],
            max_size=None,
            proxy=None,
        ).__enter__()
        self.hashes = {}

    def open(self, page, query=""):
        self.page, self.query, self.values = page, query, {}
        return self.run()

    def run(self, press=None):
        """Run the page with the values that have been set, and perhaps a button pressed. Returns its text."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.page_script_hash = self.hashes.get(self.page, "")
        for identity, value in self.values.items():
            widget = state.widget_states.widgets.add(id=identity)
            if isinstance(value, str):
                widget.string_value = value
            else:
                widget.string_array_value.data.extend(value)
        if press:
            state.widget_states.widgets.add(id=press, trigger_value=True)
        self.socket.send(message.SerializeToString())
        self._read()
        return self.text

    def _read(self):
        self.received = b""
        while True:
            self.received += (data := self.socket.recv(120))
            message = ForwardMsg.FromString(data)
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self.elements = {}
            elif kind == "navigation":
                self.hashes = {
                    page.url_pathname: page.page_script_hash for page in message.navigation.app_pages
                }
            elif kind == "delta" and message.delta.HasField("new_element"):
                self.elements[tuple(message.metadata.delta_path)] = message.delta.new_element
            elif kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    def of_kind(self, kind):
        return [getattr(each, kind) for _, each in sorted(self.elements.items()) if each.HasField(kind)]

    @property
    def text(self):
        return "\n".join(html.unescape(re.sub(r"<[^>]*>", "", each.body)) for each in self.of_kind("html"))

    @property
    def errors(self):
        shown = [each.body for each in self.of_kind("html") if 'class="sv-notice error"' in each.body]
        return shown + [each.message for each in self.of_kind("exception")]

    def widget(self, kind, label):
        """The id of the first widget of that kind whose label holds these words, or None."""
        return next((each.id for each in self.of_kind(kind) if label in each.label), None)

    def transfer(self, sentence):
        self.values[self.widget("text_area", "Your text")] = sentence
        return self.run(self.widget("button", "Transfer"))

    def tag(self, domain):
        """Whether the save was acknowledged."""
        self.values[self.widget("text_input", "**Domain")] = domain
        return "Saved 1 change" in self.run(self.widget("button", "Save"))

    def take_part(self, rewrite):
        """Write or vote, whichever the study asks for now. Returns whether the answer was acknowledged."""
        if start := self.widget("button", "Start "):
            self.run(start)
        if not (save := self.widget("button", "Save and go on")):
            return False
        saved = int(re.search(r"(\d+) answers? saved", self.text)[1])
        votes = [each for each in self.of_kind("button_group") if each.form_id]
        self.values = {each.id: [random.choice(each.options).content] for each in votes}
        if box := self.widget("text_area", "Your rewrite"):
            self.values[box] = rewrite
        return bool(re.search(rf"\b{saved + 1} answers? saved", self.run(save)))

    def rate(self, answers):
        """Answer the next text, with each question's option by number. Returns how many the page says are saved."""
        if start := self.widget("button", "Start rating"):
            self.run(start)
        questions = [each for each in self.of_kind("button_group") if each.form_id]
        self.values = {
            each.id: [each.options[at].content] for each, at in zip(questions, answers, strict=True)
        }
        self.run(self.widget("button", "Save and go on"))
        return int(re.match(r"(\d+) of \d+ rated", self.of_kind("progress")[0].text)[1])
