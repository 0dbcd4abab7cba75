// Shows each key press that Ink decodes with the kitty keyboard protocol.
import { render, Text, useInput } from "ink";
import { createElement, useState } from "react";

function Keys() {
  const [names, setNames] = useState([]);
  useInput((input, key) => {
    const modifiers = ["ctrl", "shift", "super"].filter((name) => key[name]);
    setNames((names) => [...names, [...modifiers, key.return ? "enter" : input].join("+")]);
  });
  return createElement(Text, null, `keys: ${names.join(" ")}`);
}

// In the mode "auto", a loaded machine can miss the 200 ms timeout of the query.
render(createElement(Keys), { kittyKeyboard: { mode: "enabled" } });
