// Runs the wasm32 build of freestanding.c, which may import nothing, and prints the scene's digest.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {});
console.log(BigInt.asUintN(64, instance.exports.scene_digest()).toString(16).padStart(16, "0"));
