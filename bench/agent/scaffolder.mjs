// A project wizard, with a slow step that shows no spinner.
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { confirm, intro, outro, select, text } from "@clack/prompts";

intro("create-app");
const name = await text({ message: "Project name?" });
await sleep(500);
const options = ["vanilla", "react", "svelte", "vue"].map((value) => ({ value }));
const framework = await select({ message: "Framework?", options });
const git = await confirm({ message: "Initialise git?" });
writeFileSync("project.json", JSON.stringify({ name, framework, git }));
outro(`Created ${name}.`);
