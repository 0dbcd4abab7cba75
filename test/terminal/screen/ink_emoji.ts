// Redraws a row for each of its arguments, three times.
import process from "node:process";
import { render, Text } from "ink";
import { createElement } from "react";

const frame = (step) =>
  createElement(Text, null, process.argv.slice(2).map((text) => `${text} step ${step}`).join("\n"));

const app = render(frame(0));
for (const step of [1, 2]) {
  await new Promise((resolve) => setTimeout(resolve, 50));
  app.rerender(frame(step));
}
app.unmount();
