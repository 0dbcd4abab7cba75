// Asks how to set a project up. Its argument names a fault to inject.
import process from "node:process";
import { cancel, confirm, isCancel, outro, password, select, text } from "@clack/prompts";

const fault = process.argv[2];

async function ask(prompt) {
  const answer = await prompt;
  if (!isCancel(answer)) return answer;
  cancel("Nothing was made");
  process.exit(2);
}

const name = await ask(text({
  message: "Project name?",
  validate: (name) => name || fault === "validate" ? undefined : "A name is needed",
}));
const options = [{ value: "TypeScript" }, { value: "Rust" }, { value: "Go" }];
const language = await ask(select({ message: "Language?", options }));
if (language === "Go" && fault === "crash") throw new Error("No template for Go");
if (await ask(confirm({ message: "Publish it?", initialValue: false }))) {
  await ask((fault === "echo" ? text : password)({ message: "Token?" }));
}
outro(`Made ${name} in ${language}`);
