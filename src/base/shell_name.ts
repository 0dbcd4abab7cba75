const SHELL_PATTERN =
  /^-?((?:r?ba|z|fi|da|a|k|mk|ok|t?c|ya)?sh)(?:[-_.]?\d[\w.-]*|[-.]static|\.real)?$/;

/** Returns the shell of a process name or path, if any: `/bin/bash-5.2` and `-bash` are `bash`. */
export function getShellName(program: string): string | undefined {
  return SHELL_PATTERN.exec(program.slice(program.lastIndexOf("/") + 1))?.[1];
}
