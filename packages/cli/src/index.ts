// So that one dependency gives a program both the command and the library.
export * from "@treelease/host";
