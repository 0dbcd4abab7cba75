import { confirm, multiselect, select } from "@clack/prompts";

const options = ["Apple", "Banana", "Cherry"].map((value) => ({ value, hint: "ripe" }));
await select({ message: "One fruit", options });
await multiselect({ message: "Some fruit", options });
await confirm({ message: "Eat it" });
