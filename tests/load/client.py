"""A visitor that speaks Streamlit's websocket protocol. Thirty browsers would measure the browser instead."""

import time
import urllib.request
from http.cookiejar import CookieJar

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE = 240


class Visitor:
    def __init__(self, url):
        self.url, self.page, self.elements, self._session = url, "data", {}, ""
        jar = CookieJar()
        self._http = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(jar)
        )
        self._http.open(f"{url}/_stcore/health", timeout=PATIENCE).close()
        self._token = next(cookie.value for cookie in jar if "xsrf" in cookie.name)
        self._socket = connect(
            f"{url.replace('http', 'ws', 1)}/_stcore/stream",
            subprotocols=["streamlit"],
            proxy=None,
            max_size=None,
            open_timeout=PATIENCE,
            ping_interval=None,
        ).__enter__()

    def close(self):
        self._socket.close()

    def view(self, page=None, *widgets):
        """Run a page to its end, and keep what it drew."""
        self.page = page or self.page
        message = BackMsg()
        message.rerun_script.page_name = self.page
        message.rerun_script.widget_states.widgets.extend(widgets)
        self._socket.send(message.SerializeToString())
        while (reply := self._receive()).WhichOneof("type") != "script_finished" or (
            reply.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        ):
            if reply.HasField("new_session"):
                self.elements, self._session = {}, reply.new_session.initialize.session_id
            elif reply.delta.HasField("new_element"):
                self.elements[tuple(reply.metadata.delta_path)] = reply.delta.new_element
        assert self.errors == []
        return self

    def until(self, text):
        """Look again every few seconds, as the page itself would, until `text` shows."""
        deadline = time.monotonic() + PATIENCE
        while text not in self.text:
            assert time.monotonic() < deadline, f"{text!r} never showed"
            time.sleep(3)
            self.view()
        return self

    def press(self, label):
        button = next(found for found in self.all("button") if found.label == label)
        return self.view(None, WidgetState(id=button.id, trigger_value=True))

    def upload(self, name, content):
        ask = BackMsg()
        ask.file_urls_request.file_names.append(name)
        ask.file_urls_request.session_id = self._session
        self._socket.send(ask.SerializeToString())
        while not (reply := self._receive()).HasField("file_urls_response"):
            pass
        [place] = reply.file_urls_response.file_urls
        head = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode()
        headers = {"X-Xsrftoken": self._token, "Content-Type": "multipart/form-data; boundary=cut"}
        body = head + content + b"\r\n--cut--\r\n"
        self._http.open(urllib.request.Request(self.url + place.upload_url, body, headers, method="PUT")).close()
        state = WidgetState(id=self.all("file_uploader")[0].id)
        info = state.file_uploader_state_value.uploaded_file_info
        info.add(name=name, size=len(content), file_id=place.file_id, file_urls=place)
        self.view(None, state)
        # As the browser does when another file takes this one's place.
        self._http.open(urllib.request.Request(self.url + place.delete_url, None, headers, method="DELETE")).close()
        return self

    def all(self, kind):
        return [getattr(element, kind) for element in self.elements.values() if element.WhichOneof("type") == kind]

    @property
    def text(self):
        words = [found.body for kind in ("markdown", "heading", "alert") for found in self.all(kind)]
        return "\n".join([*words, *(chart.spec for chart in self.all("plotly_chart"))])

    @property
    def errors(self):
        alerts = [alert.body for alert in self.all("alert") if alert.format == Alert.ERROR]
        return [*alerts, *(exception.message for exception in self.all("exception"))]

    def _receive(self):
        return ForwardMsg.FromString(self._socket.recv(PATIENCE))
