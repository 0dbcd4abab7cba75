// Asks in a plain field and in a masked one, and prints both answers backwards.
import { password, text } from "@clack/prompts";

const hint = await text({ message: "A hint for your password" });
const secret = await password({ message: "Your password" });
console.log([...`${secret} ${hint}`].reverse().join(""));
