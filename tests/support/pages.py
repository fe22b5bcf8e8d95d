"""Sends a page's form as a browser without JavaScript would."""

from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.buttons, self.by_id = [], {}
        self.form = self.open = None

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name = attributes.get("name")
        if tag in ("input", "textarea", "select") and name and self.form:
            kind = attributes.get("type", "text") if tag == "input" else tag
            self.form["controls"][name] = kind
        if tag == "form":
            self.form = {"action": attributes.get("action"), "values": {}, "controls": {}}
            self.by_id[attributes.get("id")] = self.form
        elif tag in ("button", "textarea", "select"):
            self.open, self.text = attributes, ""
        elif tag == "option" and "name" in (self.open or ()):
            values = self.form["values"]
            if "selected" in attributes or self.open["name"] not in values:
                values[self.open["name"]] = [attributes.get("value", "")]
        elif tag == "input" and name:
            is_box = attributes.get("type") in ("checkbox", "radio")
            if not is_box or "checked" in attributes:
                value = attributes.get("value", "on" if is_box else "")
                self.form["values"].setdefault(name, []).append(value)

    def handle_data(self, data):
        if self.open is not None:
            self.text += data

    def handle_endtag(self, tag):
        if tag == "select":
            self.open = None
        elif tag == "textarea":
            self.form["values"][self.open["name"]] = self.text[1:].replace("\n", "\r\n")
        elif tag == "button" and self.form and "disabled" not in self.open:
            own = {self.open["name"]: self.open.get("value", "")} if "name" in self.open else {}
            form = self.form | {"action": self.open.get("formaction", self.form["action"])}
            self.buttons.append((" ".join(self.text.split()), form, own, self.open))


def unwrapped(page):
    """The page's HTML with its lines joined, since the formatter may wrap a template anywhere."""
    return " ".join(page.text.split())


def every_button(page):
    """(label, form, the button's own value, its attributes) for each."""
    parser = _Forms()
    parser.feed(page.text)
    return [
        (label, parser.by_id.get(button.get("form", ""), form), own, button)
        for label, form, own, button in parser.buttons
    ]


def buttons(page):
    """The page's buttons by label, each with its form and its own value. The first one counts."""
    found = {}
    for label, form, own, _ in every_button(page):
        found.setdefault(label, (form, own))
    return found


def submit(client, page, button, **typed):
    """Opens the page, unless it is already a response; fills it in; and presses the button."""
    if isinstance(page, str):
        page = client.get(page)
    form, own = buttons(page)[button]
    address = form["action"] or page.wsgi_request.get_full_path()
    return client.post(address, form["values"] | own | typed, follow=True)
