// Prints the checksum of each fight in a WebAssembly module, which needs no imports.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
for (let fight = 0; fight < instance.exports.fights(); fight++) {
  console.log(BigInt.asUintN(64, instance.exports.checksum(fight)).toString(16).padStart(16, "0"));
}
