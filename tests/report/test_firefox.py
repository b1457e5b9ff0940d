"""The report in Firefox, driven by WebDriver BiDi."""

import base64
import json
import re
import subprocess
from itertools import count

import pytest

from tests.report.support import OVERFLOWING, PRINTED, check_printout
from tests.support import library, program

# With what Firefox turns off itself when it is driven, these keep it off the network.
QUIET = {
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "nimbus.rollouts.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
# One process for the page, and none kept ready for others.
LEAN = {
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "network.process.enabled": False,
    "extensions.webextensions.remote": False,
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
}


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids, self.logged = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=60)))["type"] == "event":
            self.logged.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def do(self, command, **params):
        return self.send(f"browsingContext.{command}", context=self.context, **params)

    def value(self, code):
        """That of an expression, once the page has been drawn."""
        code = f"new Promise(requestAnimationFrame).then(() => JSON.stringify({code}) ?? 'null')"
        target = {"context": self.context}
        found = self.send("script.evaluate", expression=code, target=target, awaitPromise=True)
        return json.loads(found["result"]["value"])

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).innerText")

    def act(self, **source):
        self.send("input.performActions", context=self.context, actions=[source])

    def tap(self, selector):
        element = f"document.querySelector({selector!r})"
        self.value(f"{element}.scrollIntoView({{block: 'center'}})")
        box = self.value(f"{element}.getBoundingClientRect()")
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        presses = [{"type": each, "button": 0} for each in ("pointerDown", "pointerUp")]
        actions = [{"type": "pointerMove", **place}, *presses]
        self.act(type="pointer", id="finger", parameters={"pointerType": "touch"}, actions=actions)

    def type(self, keys):
        presses = [{"type": each, "value": key} for key in keys for each in ("keyDown", "keyUp")]
        self.act(type="key", id="keyboard", actions=presses)


@pytest.fixture
def firefox(tmp_path, monkeypatch):
    monkeypatch.setenv("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")  # or its server cannot be changed
    connect = library("websockets.sync.client").connect
    preferences = (f"user_pref({json.dumps(each)[1:-1]});\n" for each in (QUIET | LEAN).items())
    (tmp_path / "user.js").write_text("".join(preferences))
    command = [program("firefox-esr"), "--headless", "--no-remote", "--profile", tmp_path]
    command += ["--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", each) for each in process.stderr)))
            with connect(f"{address[0]}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_the_page_works_by_touch_at_a_phones_size_and_prints_whole(pages, firefox, tmp_path):
    firefox.do("setViewport", viewport={"width": 360, "height": 740})
    firefox.do("navigate", url=pages("churn").as_uri() + "#node=2", wait="complete")
    assert firefox.text(".card[aria-selected=true] small") == "#2"
    assert firefox.value(OVERFLOWING) == []
    firefox.tap("#node-0 > b")
    assert firefox.value("location.hash") == "#node=0"
    firefox.do("traverseHistory", delta=-1)
    assert firefox.text(".card[aria-selected=true] small") == "#2"
    firefox.tap("#findings .term")
    assert firefox.text(":popover-open").startswith("A decision tree")
    firefox.tap("#fields input")
    firefox.type("7")
    assert firefox.text("#answer")
    firefox.type("%")
    assert "cannot be read" in firefox.text("#outcome")
    (tmp_path / "report.pdf").write_bytes(base64.b64decode(firefox.do("print")["data"]))
    check_printout(tmp_path / "report.pdf", firefox.value(PRINTED))
    assert firefox.logged == []
