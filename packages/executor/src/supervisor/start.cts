// CommonJS, so that a bundle can put a program here that does without Node's ES module loader.
void import("./main.js");
