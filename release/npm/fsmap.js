#!/usr/bin/env node
// Runs the fsmap program for this system, which npm installs as one of this package's optional dependencies.
"use strict";

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;
const path = require("node:path");
const { homepage, optionalDependencies, version } = require("./package.json");

const FAILED = 3; // fsmap's exit code for a run that could not be done
const WITH_PYTHON = `Install fsmap with Python 3.11 or later instead: ${homepage}/blob/main/docs/install.md`;
const isWindows = process.platform === "win32";
const system = `${process.platform}-${process.arch}`;
const name = `@fsmap/${system}`;

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(FAILED);
}

// This check is slow, so it runs only after something has gone wrong.
function failIfGlibcIsMissing() {
  if (process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime) {
    fail(`fsmap's program needs glibc, which Alpine Linux lacks. Use an image based on Debian. Or: ${WITH_PYTHON}`);
  }
}

// Returns the path of the program, or exits and says why it is missing.
function findProgram() {
  if (!(name in optionalDependencies)) {
    fail(`This fsmap package has no program for ${system}. ${WITH_PYTHON}`);
  }
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    failIfGlibcIsMissing();
    fail(
      `${name}, which holds fsmap's program, is not installed. Install again without --omit=optional. ` +
        "If node_modules or the lock file comes from another system, delete it first.",
    );
  }
  const programVersion = require(manifest).version;
  if (programVersion !== version) {
    fail(`fsmap is at version ${version}, but ${name} is at ${programVersion}. Install both again.`);
  }
  return path.join(path.dirname(manifest), "program", isWindows ? "fsmap.exe" : "fsmap");
}

const program = findProgram();
const relayed = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of relayed) {
  process.on(signal, () => {
    // On Windows the console sends the signal to the program too, and kill() would end it before it cleans up.
    if (!isWindows) {
      child.kill(signal);
    }
  });
}
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });

child.on("error", (error) => {
  failIfGlibcIsMissing();
  fail(`Cannot run ${program} (${error.code}). Delete node_modules, and install again.`);
});

// End as the program did: with its exit code, or by the same signal.
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 128 + signals[signal];
  if (signal === "SIGKILL" || relayed.includes(signal)) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
