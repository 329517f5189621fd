package io.cairn.cli.files;

import com.google.gson.JsonObject;
import io.cairn.cli.console.Json;
import io.cairn.cli.os.RawText;
import io.cairn.client.Accounts;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;

/** A file's attributes in words, for ls and stat. */
final class Descriptions {
    private record Kind(char letter, String name) {}

    private Descriptions() {}

    static String owner(FileStatus status) {
        return Accounts.USERS.nameOf(status.uid());
    }

    static String group(FileStatus status) {
        return Accounts.GROUPS.nameOf(status.gid());
    }

    static JsonObject toJson(DirectoryEntry entry) {
        FileStatus status = entry.status();
        JsonObject json = new JsonObject();
        Json.addBytes(json, "path", entry.path().toBytes());
        json.addProperty("name", entry.path().name());
        json.addProperty("type", type(status));
        json.addProperty("size", status.size());
        json.addProperty("mode", octal(status));
        json.addProperty("uid", Integer.toUnsignedLong(status.uid()));
        json.addProperty("gid", Integer.toUnsignedLong(status.gid()));
        json.addProperty("owner", owner(status));
        json.addProperty("group", group(status));
        json.addProperty("links", status.links());
        json.addProperty("inode", status.inode());
        json.addProperty("accessed", status.accessed().toString());
        json.addProperty("modified", status.modified().toString());
        json.addProperty("changed", status.changed().toString());
        if (status.isSymbolicLink()) {
            Json.addBytes(json, "target", status.targetBytes());
        }
        if (status.isDevice()) {
            json.addProperty("major", status.deviceMajor());
            json.addProperty("minor", status.deviceMinor());
        }
        return json;
    }

    static String type(FileStatus status) {
        return kindOf(status).name();
    }

    /** As in {@code 1, 3}. */
    static String device(FileStatus status) {
        return status.deviceMajor() + ", " + status.deviceMinor();
    }

    static String withTarget(String name, FileStatus status) {
        return status.isSymbolicLink() ? name + " -> " + RawText.decode(status.targetBytes()) : name;
    }

    static String octal(FileStatus status) {
        return Integer.toOctalString(010000 | status.mode()).substring(1);
    }

    /** As in {@code drwxr-xr-x}. */
    static String permissions(FileStatus status) {
        StringBuilder text = new StringBuilder().append(kindOf(status).letter());
        for (int who = 0; who < 3; who++) {
            int bits = status.mode() >> (6 - 3 * who);
            boolean special = (status.mode() & (04000 >> who)) != 0;
            String execute = !special ? "-x" : who < 2 ? "Ss" : "Tt";
            text.append((bits & 4) != 0 ? 'r' : '-')
                    .append((bits & 2) != 0 ? 'w' : '-')
                    .append(execute.charAt(bits & 1));
        }
        return text.toString();
    }

    private static Kind kindOf(FileStatus status) {
        return switch (status.type()) {
            case FILE -> new Kind('-', "file");
            case DIRECTORY -> new Kind('d', "directory");
            case SYMLINK -> new Kind('l', "symlink");
            case FIFO -> new Kind('p', "fifo");
            case SOCKET -> new Kind('s', "socket");
            case CHARACTER_DEVICE -> new Kind('c', "character-device");
            case BLOCK_DEVICE -> new Kind('b', "block-device");
            case UNRECOGNIZED -> new Kind('?', "unknown");
        };
    }
}
