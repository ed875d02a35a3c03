// How to start `hecs-gas`, or the game's own program.

import * as vscode from "vscode";

export interface Invocation {
  command: string;
  args: string[];
  cwd: string | undefined;
}

/** The program with these arguments, run in the workspace's folder. */
export function invocation(...args: string[]): Invocation {
  const [command = "hecs-gas", ...first] = settings().get<string[]>("command", []);
  return { command, args: [...first, ...args], cwd: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath };
}

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("hecs-gas");
}

export async function reportNotStarted(cause: unknown): Promise<void> {
  const reason = cause instanceof Error ? cause.message : String(cause);
  const message = `${invocation().command} could not be started: ${reason}`;
  if (await vscode.window.showErrorMessage(message, "Choose the program")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "hecs-gas.command");
  }
}
