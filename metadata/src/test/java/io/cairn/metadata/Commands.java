package io.cairn.metadata;

import com.google.protobuf.TextFormat;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the commands of a transcript into requests. */
final class Commands {
    private Commands() {}

    /** A shell-like command, or else a request in protobuf's text format. {@code 7:a} is the path {@code a} from inode 7. A batch's steps are commands between semicolons, each with its other fields after an {@code @}. */
    static MetadataRequest.Builder parse(String command) {
        try {
            MetadataRequest.Builder request = MetadataRequest.newBuilder();
            TextFormat.merge(expand(command), request);
            return request;
        } catch (TextFormat.ParseException e) {
            throw new IllegalArgumentException(command, e);
        }
    }

    private static String expand(String command) {
        String[] words = command.split(" +", 3);
        String at = words.length > 1 ? location(words[1]) : "";
        String rest = words.length > 2 ? words[2] : "";
        return switch (words[0]) {
            case "stat" -> "stat { location %s follow: true }".formatted(at);
            case "lstat" -> "stat { location %s }".formatted(at);
            case "read" -> "open { location %s read: true }".formatted(at);
            case "write" -> "open { location %s write: true }".formatted(at);
            case "ls" -> "list { location %s %s }".formatted(at, rest);
            case "mkdir" -> "make_directory { location %s mode: 0755 %s }".formatted(at, rest);
            case "mkdir-p" -> "make_directory { location %s mode: 0755 parents: true %s }".formatted(at, rest);
            case "create" -> "create_file { location %s mode: 0644 %s }".formatted(at, rest);
            case "touch" -> "create_file { location %s mode: 0644 if_exists: OPEN %s }".formatted(at, rest);
            case "replace" -> "create_file { location %s mode: 0644 if_exists: REPLACE %s }".formatted(at, rest);
            case "plan" -> "plan_create { create { location %s %s } }".formatted(at, rest);
            case "symlink" -> "make_symlink { location %s target: '%s' }".formatted(at, rest);
            case "link" -> "make_link { existing %s location %s }".formatted(at, location(rest));
            case "mv" -> "rename { from %s to %s replace: true }".formatted(at, location(rest));
            case "mv-n" -> "rename { from %s to %s }".formatted(at, location(rest));
            case "snapshot" -> "make_snapshot { source %s location %s }".formatted(at, location(rest));
            case "snapshot-ro" ->
                "make_snapshot { source %s location %s read_only: true }".formatted(at, location(rest));
            case "remove" -> "remove { location %s %s }".formatted(at, rest);
            case "unlink" -> "remove { location %s expect: FILE }".formatted(at);
            case "rmdir" -> "remove { location %s expect: DIRECTORY }".formatted(at);
            case "set" -> "set_attributes { location %s follow: true %s }".formatted(at, rest);
            case "lset" -> "set_attributes { location %s %s }".formatted(at, rest);
            case "truncate" -> "begin_truncate { location %s size: %s }".formatted(at, rest);
            case "acquire" -> "acquire { inode: %s need: CLAIM_%s }".formatted(words[1], rest);
            case "surrender" -> "surrender { inode: %s %s }".formatted(words[1], rest);
            case "own" -> "own_directories { directory: %s %s }".formatted(words[1], rest);
            case "batch" ->
                Stream.of(command.substring("batch ".length()).split(" *; *", -1))
                        .map(step -> "steps { %s %s }"
                                .formatted(step.replaceAll("^[^@]*@?", ""), expand(step.replaceAll(" *@.*", ""))))
                        .collect(Collectors.joining(" ", "batch { ", " }"));
            case "insist" -> "open { location %s read: true insist: true }".formatted(at);
            case "follow" -> "open { location %s read: true after_version: %s }".formatted(at, rest);
            case "lookup" -> "lookup { directory: %s name: '%s' }".formatted(words[1], rest);
            case "mknod" -> "make_special { location %s mode: 0644 type: %s }".formatted(at, rest);
            case "exchange" -> "rename { from %s to %s exchange: true }".formatted(at, location(rest));
            case "getxattr" -> "get_xattr { location %s name: '%s' }".formatted(at, rest);
            case "listxattr" -> "list_xattrs { location %s }".formatted(at);
            case "setxattr" -> "set_xattr { location %s name: %s }".formatted(at, rest);
            case "progress" -> "get_relayout %s".formatted(at);
            case "begin-copy" -> "begin_relayout { inode: %s %s }".formatted(words[1], rest);
            case "swap" -> "swap_content { inode: %s %s }".formatted(words[1], rest);
            case "policy" -> "get_policy { location %s }".formatted(at);
            case "set-policy" -> "set_policy { location %s policy { %s } }".formatted(at, rest);
            case "relocate" -> "move_directory { path: '%s' shards: [%s] }".formatted(words[1], rest);
            case "du" -> "get_usage { path: '%s' }".formatted(words[1]);
            case "trash" -> "scan_trash { path: '%s' }".formatted(words[1]);
            case "purge" -> "scan_trash { path: '%s' purge: true }".formatted(words[1]);
            case "restore" -> "restore_entries { directory: %s }".formatted(words[1]);
            case "full" -> "on_behalf_of { uid: %s } free_space {}".formatted(words[1]);
            case "room" -> "ask_room { file: %s size: %s }".formatted(words[1], rest);
            case "lock" -> "set_lock { inode: %s lock { mode: %s } }".formatted(words[1], rest);
            case "await-lock" -> "set_lock { inode: %s wait: true lock { mode: %s } }".formatted(words[1], rest);
            case "test-lock" -> "test_lock { inode: %s lock { mode: %s } }".formatted(words[1], rest);
            default -> command;
        };
    }

    private static String location(String word) {
        String[] parts = word.split(":", 2);
        return parts.length == 2
                ? "{ base: %s path: '%s' }".formatted(parts[0], parts[1])
                : "{ base: 1 path: '%s' }".formatted(word);
    }
}
