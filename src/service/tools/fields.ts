// The arguments that several tools share. A model reads every schema, so they are few and flat.
import { z } from "zod";
import { MAX_VIEWPORT } from "../../base/size.ts";
import { type Action, type ActionName, clickFields, inputFields, scroll } from "../actions.ts";
import { createListSchema, matchFields, patternText, timeout as duration } from "../fields.ts";
import { LIMITS } from "../limits.ts";

/** A session's name. The service validates it, which keeps its pattern out of every schema. */
export const id = z.string();

export const timeout = duration.optional().describe("Maximum time to wait, in ms. Default: 30000");

export const texts = z.union([patternText, createListSchema(patternText, LIMITS.patternCount)])
  .optional();

export const regex = z.boolean().optional().describe("The text is a regular expression (RE2)");

const coordinate = z.int().min(1).max(MAX_VIEWPORT).optional();

/** A text on the screen, or a cell. Cells count from 1, like the rows of a reply. */
const target = z.strictObject({ text: patternText.optional(), row: coordinate, col: coordinate });

const { write: _write, ...plainInputs } = inputFields;

const action = z.strictObject(
  {
    ...plainInputs,
    click: target.extend(clickFields).optional()
      .describe("Click the only occurrence of `text`, or the cell at `row` and `col`"),
    hover: target.optional(),
    drag: z.strictObject({ from: target, to: target }).optional(),
    scroll: scroll.optional(),
    wait: texts.describe("Wait for this text, or one of these. After `submit`, for new text"),
    regex,
    ...matchFields,
  } satisfies Record<
    Exclude<ActionName, "write"> | "force" | "regex" | "fresh" | "gone",
    z.ZodType
  >,
);

export const actions = createListSchema(action, LIMITS.actionCount)
  .describe("Performed in order, each after the previous one settles");

/** Converts a tool's action to the service's, which validates it. */
export function toAction(input: z.output<typeof action>): Action {
  const { click, hover, drag, wait, regex, ...rest } = input;
  return {
    ...rest,
    click: click && toZeroBased(click),
    hover: hover && toZeroBased(hover),
    drag: drag && { from: toZeroBased(drag.from), to: toZeroBased(drag.to) },
    wait: toPatterns(wait, regex),
  } as Action;
}

/** Converts a tool's texts to the service's patterns. */
export function toPatterns(texts: string | string[] | undefined, regex = false): Action["wait"] {
  return texts && regex ? [texts].flat().map((regex) => ({ regex })) : texts;
}

function toZeroBased({ row, col, ...rest }: z.output<typeof target>): object {
  return { ...rest, ...row && { row: row - 1 }, ...col && { col: col - 1 } };
}
