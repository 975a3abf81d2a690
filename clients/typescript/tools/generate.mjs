// Writes src/generated from the .proto files: a type for each message, a method for each command,
// and the profile parameters as data. It needs protoc on PATH.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  clone,
  createFileRegistry,
  fromBinary,
  getOption,
  ScalarType,
  toBinary,
} from "@bufbuild/protobuf";
import { FeatureSet_FieldPresence, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

const protoDir = fileURLToPath(new URL("../../../proto", import.meta.url));
const outDir = fileURLToPath(new URL("../src/generated", import.meta.url));

function compileSchema() {
  const dir = mkdtempSync(join(tmpdir(), "hordewire-"));
  try {
    const flags = ["-I.", "--include_imports", "--include_source_info", `-o${dir}/set`];
    execFileSync("protoc", [...flags, "hordewire/v1/stream.proto"], { cwd: protoDir });
    return fromBinary(FileDescriptorSetSchema, readFileSync(`${dir}/set`));
  } finally {
    rmSync(dir, { recursive: true });
  }
}

const schema = compileSchema();
const registry = createFileRegistry(schema);
const isMessageFile = (name) => name.startsWith("hordewire/");
const files = [...registry.files].filter((file) => isMessageFile(file.name));
const messageNamed = (name) => registry.getMessage(`hordewire.v1.${name}`);
const paramOf = (field) => getOption(field, registry.getExtension("hordewire.v1.param"));
const infoOf = (field) => getOption(field, registry.getExtension("hordewire.v1.info"));
const wordsOf = (type) => type.values.map((value) => value.localName.toLowerCase());
const wordOf = (name, number) => wordsOf(registry.getEnum(`hordewire.v1.${name}`))[number];
const json = (value) => JSON.stringify(value, null, 2);

/** The comment above a message, or above one of its fields. */
function commentOn(message, field) {
  const { messageType, sourceCodeInfo } = message.file.proto;
  const path = [4, messageType.indexOf(message.proto)];
  if (field) path.push(2, message.proto.field.indexOf(field.proto));
  const place = sourceCodeInfo.location.find((location) => `${location.path}` === `${path}`);
  return place?.leadingComments.replace(/\s+/g, " ").trim() ?? "";
}

function docComment(indent, ...sentences) {
  const text = sentences.filter(Boolean).join(" ").replaceAll("*/", "* /");
  return text ? `${indent}/** ${text} */\n` : "";
}

function typeOf(field, suffix) {
  const scalars = {
    [ScalarType.STRING]: "string",
    [ScalarType.BOOL]: "boolean",
    [ScalarType.BYTES]: "Uint8Array",
  };
  const single = field.message
    ? field.message.name + suffix
    : (field.enum?.name ?? scalars[field.scalar] ?? "number");
  if (field.fieldKind === "map") return `Record<string, ${single}>`;
  if (field.fieldKind !== "list") return single;
  const packed = field.scalar === ScalarType.FLOAT ? "Float32Array" : "Uint32Array";
  if (suffix && single === "number") return `readonly number[] | ${packed}`;
  return suffix ? `readonly ${single}[]` : `${single}[]`;
}

/** `Name` is a message as it is received, with its zeros; `NameInit` is what may be sent. */
function declareMessage(message, suffix) {
  const members = message.fields.map((field) => {
    const { required, help, unit } = paramOf(field);
    const alwaysReceived =
      field.presence === FeatureSet_FieldPresence.IMPLICIT && field.fieldKind !== "message";
    const present = (required && !field.oneof) || (!suffix && alwaysReceived);
    const doc = docComment(
      "  ",
      help || infoOf(field).help,
      commentOn(message, field),
      unit && `In ${unit}.`,
    );
    const type = typeOf(field, suffix);
    return `${doc}  ${field.jsonName}${present ? `: ${type}` : `?: ${type} | undefined`};\n`;
  });
  const isPoint = ["Vec2", "PathPoint"].includes(message.name);
  const tuple = suffix && isPoint ? " | readonly [x: number, y: number, z?: number]" : "";
  const body = members.length > 0 ? `{\n${members.join("")}}` : "Record<never, never>";
  return `${docComment("", commentOn(message))}export type ${message.name}${suffix} = ${body}${tuple};\n`;
}

function messagesFile() {
  const enums = files
    .flatMap((file) => file.enums)
    .map((type) => `export type ${type.name} = ${wordsOf(type).map(json).join(" | ")};\n`);
  const messages = files
    .flatMap((file) => file.messages)
    .flatMap((message) => [declareMessage(message, ""), declareMessage(message, "Init")]);
  return [...enums, ...messages].join("\n");
}

/** What the client's own signatures lead to, and so none of the envelopes or the stream. */
function publicFile() {
  const roots = "Command Outcome Error Events EventFilter View SceneUpdate".split(" ");
  const messages = new Set(roots.map(messageNamed));
  const names = new Set(["Encoding", "Role"]);
  for (const message of messages) {
    names.add(message.name).add(`${message.name}Init`);
    for (const field of message.fields) {
      if (field.message) messages.add(field.message);
      if (field.enum) names.add(field.enum.name);
    }
  }
  return `export type { ${[...names].sort().join(", ")} } from "./messages.js";\n`;
}

const commands = messageNamed("Command").oneofs[0].fields;

function commandMethod(command) {
  const result = messageNamed("Outcome").field[command.localName];
  const reply = `${result ? `v1.${result.message.name} & ` : ""}{ tick: number }`;
  const needsFields = command.message.fields.some((field) => paramOf(field).required);
  const fields = `fields: v1.${command.message.name}Init${needsFields ? "" : " = {}"}`;
  return `${docComment("  ", infoOf(command).help)}\
  ${command.jsonName}(${fields}, options?: RequestOptions): Promise<${reply}> {
    return this.call("${command.jsonName}", fields, options) as Promise<${reply}>;
  }\n`;
}

function commandsFile() {
  const facts = commands.map((command) => {
    const { kind, also, ofServer } = infoOf(command);
    const fact = { kind: wordOf("CommandKind", kind), also: wordOf("Role", also), ofServer };
    return [command.jsonName, fact];
  });
  return `import type { RequestOptions } from "../schema/types.js";
import type * as v1 from "./messages.js";

export const commandFacts = ${json(Object.fromEntries(facts))} as const;

export type CommandName = keyof typeof commandFacts;

/** A method for each command. It rejects with a HordewireError if the command is refused. */
export abstract class Commands {
  protected abstract call(name: CommandName, fields: object, options?: RequestOptions): Promise<object>;

${commands.map(commandMethod).join("\n")}}\n`;
}

function describeParameter(field) {
  const { initial = 0, initialName, min, max, unit, help } = paramOf(field);
  const names = { key: field.jsonName, name: field.name, help };
  if (field.fieldKind === "list")
    return { ...names, type: "tags", initial: initialName ? [initialName] : [] };
  if (field.scalar === ScalarType.STRING) return { ...names, type: "name", initial: initialName };
  if (field.scalar === ScalarType.BOOL) return { ...names, type: "flag", initial: initial === 1 };
  if (field.enum) {
    const choices = wordsOf(field.enum);
    return { ...names, type: "choice", initial: choices[initial], choices };
  }
  const integer = field.scalar === ScalarType.UINT32;
  return { ...names, type: "number", initial, min, max, unit, integer };
}

function factsFile() {
  const groups = messageNamed("Profile").fields.map((group) => ({
    key: group.jsonName,
    name: group.name,
    help: paramOf(group).help,
    parameters: group.message.fields.map(describeParameter),
  }));
  return `import type { ParameterGroup } from "../schema/types.js";
import type * as v1 from "./messages.js";

/** The names of the numbers in \`Agents.state\`. */
export const agentStates: readonly v1.AgentState[] = ${json(wordsOf(registry.getEnum("hordewire.v1.AgentState")))};

/** Every parameter of a profile, with its default, range and help, for building editors. */
export const profileGroups: readonly ParameterGroup[] = ${json(groups)};\n`;
}

/** What encoding needs at run time: no comments, no options, and so no descriptor.proto. */
function descriptorsFile() {
  const bare = clone(FileDescriptorSetSchema, schema);
  bare.file = bare.file.filter((file) => isMessageFile(file.name));
  for (const file of bare.file) {
    file.sourceCodeInfo = undefined;
    file.extension = [];
    file.dependency = file.dependency.filter(isMessageFile);
    for (const field of file.messageType.flatMap((type) => type.field)) field.options = undefined;
  }
  const text = Buffer.from(toBinary(FileDescriptorSetSchema, bare)).toString("base64");
  const defaulted = files
    .flatMap((file) => file.messages.flatMap((message) => message.fields))
    .filter((field) => field.fieldKind === "list" && paramOf(field).initialName);
  return `export const descriptors: string = "${text}";

/** Lists that are not empty by default. On the wire, one empty name stands for an empty one. */
export const defaultedLists: readonly string[] = ${json(defaulted.map((field) => `${field.parent.name}.${field.name}`))};\n`;
}

mkdirSync(outDir, { recursive: true });
const outputs = { messagesFile, publicFile, commandsFile, factsFile, descriptorsFile };
for (const [name, write] of Object.entries(outputs)) {
  // Through a rename, since a build and a test may both be at work here.
  const path = join(outDir, name.replace("File", ".ts"));
  writeFileSync(`${path}.${process.pid}`, `// Written by tools/generate.mjs.\n\n${write()}`);
  renameSync(`${path}.${process.pid}`, path);
}
