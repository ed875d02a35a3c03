// Plays a scenario, and shows its report beside it.

import { spawn } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { invocation, reportNotStarted } from "./program";

const lensesChanged = new vscode.EventEmitter<void>();

/** A scenario's cases, from the server's outline of it. */
async function casesOf(file: vscode.Uri): Promise<vscode.DocumentSymbol[]> {
  const outline = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    "vscode.executeDocumentSymbolProvider",
    file,
  );
  return outline?.find((section) => section.name === "cases")?.children ?? [];
}

/** Puts "Run" above a scenario, and above each of its cases. */
export const scenarioLenses = {
  onDidChangeCodeLenses: lensesChanged.event,
  refresh: () => lensesChanged.fire(),

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const lens = (range: vscode.Range, title: string, name?: string) =>
      new vscode.CodeLens(range, { title, command: "hecs-gas.runScenario", arguments: [document.uri, name] });
    const cases = await casesOf(document.uri);
    return [
      lens(new vscode.Range(0, 0, 0, 0), "Run this scenario"),
      ...cases.map((symbol) => lens(symbol.range, "Run this case", symbol.name)),
    ];
  },
};

export class ScenarioRunner implements vscode.Disposable {
  private readonly output = vscode.window.createOutputChannel("hecs-gas run");
  private panel: vscode.WebviewPanel | undefined;
  private running: AbortController | undefined;

  /** A run that is under way gives way to this one. */
  async run(file: vscode.Uri | undefined, caseName: string | undefined): Promise<void> {
    if (!file || !/\.scenario\.ron$/i.test(file.path)) {
      void vscode.window.showErrorMessage("Open a .scenario.ron file first.");
      return;
    }
    this.running?.abort();
    const running = new AbortController();
    this.running = running;
    await saveContent();

    const title = caseName ?? basename(file.fsPath);
    const folder = await mkdtemp(join(tmpdir(), "hecs-gas-"));
    const report = join(folder, "report.html");
    const args = ["run", file.fsPath, "--quiet", "--report", report, ...(caseName ? [`--case=${caseName}`] : [])];
    try {
      const hasPassed = await this.play(title, args, running);
      // A scenario that fails has a report too. One that does not load has none.
      const page = await readFile(report, "utf8").catch(() => undefined);
      if (page !== undefined) {
        this.show(`${hasPassed ? "Passed" : "Failed"}: ${title}`, page);
      }
      if (!hasPassed) {
        this.output.show(true);
      }
    } catch (cause) {
      if (!running.signal.aborted) {
        void reportNotStarted(cause);
      }
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** Resolves to whether the program succeeded. */
  private play(title: string, runArgs: string[], running: AbortController): Thenable<boolean> {
    const { command, args, cwd } = invocation(...runArgs);
    const progress = { location: vscode.ProgressLocation.Notification, title: `Playing ${title}`, cancellable: true };
    this.output.clear();
    return vscode.window.withProgress(progress, (_, cancelled) => {
      cancelled.onCancellationRequested(() => running.abort());
      const child = spawn(command, args, { cwd, signal: running.signal });
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding("utf8").on("data", (text: string) => this.output.append(text));
      }
      return new Promise<boolean>((resolve, reject) => {
        child.on("error", reject).on("close", (status) => resolve(status === 0));
      });
    });
  }

  private show(title: string, page: string): void {
    if (!this.panel) {
      const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      // The page holds all that it needs, so it may read no file.
      const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
      this.panel = vscode.window.createWebviewPanel("hecs-gas.report", title, place, options);
      this.panel.onDidDispose(() => {
        this.panel = undefined;
      });
    }
    this.panel.title = title;
    this.panel.webview.html = page;
    this.panel.reveal(undefined, true);
  }

  dispose(): void {
    this.running?.abort();
    this.panel?.dispose();
    this.output.dispose();
  }
}

/** The program reads the disk. Other files, such as the game's code, are left unsaved. */
async function saveContent(): Promise<void> {
  const unsaved = vscode.workspace.textDocuments.filter(
    (document) => document.isDirty && /\.(ron|csv|tsv|ini|json)$/i.test(document.uri.path),
  );
  await Promise.all(unsaved.map((document) => document.save()));
}
