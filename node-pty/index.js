export * from "@livepty/livepty/node-pty";
export { default } from "@livepty/livepty/node-pty";
