// An Ink program that redraws a list of running tasks.
import { Box, render, Text } from "ink";
import React from "react";

const h = React.createElement;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

function createTaskList(tick: number) {
  const rows = Array.from({ length: 12 }, (_, task) => {
    const percent = Math.min(100, Math.floor(tick * (task + 4) / 6));
    const icon = percent === 100 ? "✔" : SPINNER[(tick + task) % SPINNER.length];
    const color = percent === 100 ? "green" : "cyan";
    return h(
      Text,
      { key: task },
      h(Text, { color }, icon),
      ` Building package ${task}: ${percent}%`,
    );
  });
  return h(Box, { flexDirection: "column", borderStyle: "round" }, rows);
}

const app = render(createTaskList(0), { maxFps: 1000 });
for (let tick = 1; tick <= 100; tick++) {
  await new Promise((resolve) => setTimeout(resolve, 2));
  app.rerender(createTaskList(tick));
}
app.unmount();
