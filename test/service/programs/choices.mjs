// Two questions whose answers only a style shows. The answers go to stdout as JSON.
import Enquirer from "enquirer";
import prompts from "prompts";

const toggle = {
  type: "toggle",
  name: "deploy",
  message: "Deploy?",
  active: "yes",
  inactive: "no",
};
const { deploy } = await prompts(toggle);
const choices = ["api", "web", "worker"];
const { targets } = await Enquirer.prompt({
  type: "multiselect",
  name: "targets",
  message: "Targets?",
  choices,
});
console.log(JSON.stringify({ deploy, targets }));
