// A one-line form. Like most Ink programs, it takes text that comes with an Enter for a paste.
import { createElement as h, useState } from "react";
import { Box, render, Text, useInput } from "ink";

function Form() {
  const [draft, setDraft] = useState("");
  const [sent, setSent] = useState("nothing");
  useInput((input, key) => {
    if (!key.return) return setDraft((text) => text + input.replaceAll("\r", "⏎"));
    setSent(draft);
    setDraft("");
  });
  return h(
    Box,
    { flexDirection: "column", borderStyle: "round" },
    h(Text, null, `sent ${sent}.`),
    h(Text, null, `> ${draft}`),
  );
}

render(h(Form));
