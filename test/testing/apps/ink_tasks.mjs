// A list of tasks with a filter. Its argument names a fault to inject.
import process from "node:process";
import { Box, render, Text, useApp, useInput } from "ink";
import { createElement as h, useState } from "react";

const fault = process.argv[2];
const TASKS = ["web server", "web client", "database", "worker"];

function Tasks() {
  const { exit } = useApp();
  const [at, setAt] = useState(0);
  const [done, setDone] = useState([]);
  const [filter, setFilter] = useState();
  const shown = TASKS.filter((task) => fault === "filter" || task.includes(filter ?? ""));
  useInput((input, key) => {
    if (key.downArrow) setAt((at + 1) % shown.length);
    else if (key.upArrow) setAt(fault === "wrap" ? 0 : (at + shown.length - 1) % shown.length);
    else if (key.return) setDone([...done, shown[at]]);
    else if (filter !== undefined) setFilter(filter + input);
    else if (input === "/") setFilter("");
    else if (input === "q") exit();
    if (input === "q" && fault === "exit") process.exitCode = 1;
  });
  const rows = shown.map((task, index) =>
    h(
      Text,
      { key: task, inverse: index === at },
      `${index === at ? ">" : " "} [${done.includes(task) ? "x" : " "}] ${task}`,
    )
  );
  const status = `${done.length} done${filter === undefined ? "" : `, filter: ${filter}`}`;
  return h(Box, { flexDirection: "column", borderStyle: "round" }, rows, h(Text, null, status));
}

render(h(Tasks));
