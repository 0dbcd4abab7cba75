// Ink's usual list, which marks by a pointer, and then one that marks by colour alone.
import { createElement as h, useState } from "react";
import { Box, render, Text, useInput } from "ink";
import SelectInput from "ink-select-input";

const FRUIT = ["Apple", "Banana", "Cherry"];

function Colors() {
  const [current, setCurrent] = useState(0);
  useInput((_, key) => key.downArrow && setCurrent((index) => index + 1));
  return FRUIT.map((key, index) => h(Text, { key, color: index === current && "green" }, key));
}

function Menus() {
  const [chosen, choose] = useState();
  const items = FRUIT.map((label) => ({ label, value: label }));
  return h(
    Box,
    { flexDirection: "column", borderStyle: "round" },
    h(Text, { bold: true }, "Which one?"),
    chosen ? h(Colors) : h(SelectInput, { items, onSelect: choose }),
  );
}

render(h(Menus));
