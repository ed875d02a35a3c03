// Starts the language server, and registers the commands.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { invocation, reportNotStarted, settings } from "./program";
import { ScenarioRunner, scenarioLenses } from "./scenarios";

let client: LanguageClient | undefined;
/** Restarts wait for one another, so that no server is left running. */
let restarting = Promise.resolve();

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("hecs-gas server", { log: true });
  const runner = new ScenarioRunner();
  const restart = () => {
    restarting = restarting.then(stopServer).then(() => startServer(log));
  };
  context.subscriptions.push(
    log,
    runner,
    vscode.commands.registerCommand("hecs-gas.restartServer", restart),
    // A menu passes the file and then something of its own, and a lens the file and a case's name.
    vscode.commands.registerCommand("hecs-gas.runScenario", (file?: vscode.Uri, name?: unknown) =>
      runner.run(file ?? vscode.window.activeTextEditor?.document.uri, typeof name === "string" ? name : undefined),
    ),
    vscode.languages.registerCodeLensProvider({ scheme: "file", pattern: "**/*.scenario.ron" }, scenarioLenses),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("hecs-gas")) {
        restart();
      }
    }),
  );
  restart();
}

export function deactivate(): Promise<void> {
  return restarting.then(stopServer);
}

async function startServer(log: vscode.LogOutputChannel): Promise<void> {
  const { command, args, cwd } = invocation("lsp");
  client = new LanguageClient(
    "hecs-gas",
    { command, args, options: { cwd } },
    {
      // By name and not by language, since another extension may have claimed these files.
      documentSelector: [{ scheme: "file", pattern: "**/*.{ron,csv,tsv,ini}" }],
      initializationOptions: { content: settings().get<string[]>("content", []) },
      outputChannel: log,
    },
  );
  try {
    await client.start();
    scenarioLenses.refresh();
  } catch (cause) {
    void reportNotStarted(cause);
  }
}

async function stopServer(): Promise<void> {
  const stopping = client;
  client = undefined;
  // One that never started, or has died, refuses to be stopped.
  await stopping?.dispose().catch(() => undefined);
}
