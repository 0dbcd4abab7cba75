"""A one-line form that shows what was last sent."""
from textual.app import App
from textual.widgets import Input, Label


class Form(App):
    def compose(self):
        yield Label("sent nothing.")
        yield Input()

    def on_input_submitted(self, event):
        self.query_one(Label).update(f"sent {event.value}.")
        event.input.clear()


Form().run()
