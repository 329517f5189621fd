package io.cairn.client.nio;

import io.cairn.client.AttributeChange;
import java.io.IOException;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.UserPrincipal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Attributes by name, such as {@code "posix:owner,size"}. */
final class NamedAttributes {
    static final Set<String> VIEWS = Set.of("basic", "owner", "posix");

    private static final Map<String, Function<PosixAttributes, Object>> BASIC = Map.of(
            "lastModifiedTime", PosixAttributes::lastModifiedTime,
            "lastAccessTime", PosixAttributes::lastAccessTime,
            "creationTime", PosixAttributes::creationTime,
            "size", PosixAttributes::size,
            "isRegularFile", PosixAttributes::isRegularFile,
            "isDirectory", PosixAttributes::isDirectory,
            "isSymbolicLink", PosixAttributes::isSymbolicLink,
            "isOther", PosixAttributes::isOther,
            "fileKey", PosixAttributes::fileKey);

    private NamedAttributes() {}

    static Map<String, Object> read(PosixView view, String query) throws IOException {
        Map<String, Function<PosixAttributes, Object>> chosen = readersOfViewIn(query);
        List<String> names = List.of(withoutView(query).split(",", -1));
        for (String name : names) {
            if (!name.equals("*") && !chosen.containsKey(name)) {
                throw new IllegalArgumentException("'" + name + "' is not one of " + chosen.keySet());
            }
        }
        if (!names.contains("*")) {
            chosen.keySet().retainAll(names);
        }
        PosixAttributes attributes = view.readAttributes();
        Map<String, Object> values = new HashMap<>();
        chosen.forEach((name, reader) -> values.put(name, reader.apply(attributes)));
        return values;
    }

    static void set(PosixView view, String query, Object value) throws IOException {
        String name = withoutView(query);
        switch (readersOfViewIn(query).containsKey(name) ? name : "") {
            case "lastModifiedTime" -> view.setTimes((FileTime) value, null, null);
            case "lastAccessTime" -> view.setTimes(null, (FileTime) value, null);
            case "creationTime" -> view.setTimes(null, null, (FileTime) value);
            case "permissions" -> view.apply(AttributeChange.NONE.mode(Modes.of((Set<?>) value)));
            case "owner" -> view.setOwner((UserPrincipal) value);
            case "group" -> view.setGroup((GroupPrincipal) value);
            default -> throw new IllegalArgumentException("'" + query + "' is not an attribute that can be set");
        }
    }

    private static Map<String, Function<PosixAttributes, Object>> readersOfViewIn(String query) {
        String view = query.contains(":") ? query.substring(0, query.indexOf(':')) : "basic";
        if (!VIEWS.contains(view)) {
            throw new UnsupportedOperationException("Cairn has no view '" + view + "'. Use basic, owner or posix.");
        }
        Map<String, Function<PosixAttributes, Object>> readers = new TreeMap<>();
        if (!view.equals("owner")) {
            readers.putAll(BASIC);
        }
        if (!view.equals("basic")) {
            readers.put("owner", PosixAttributes::owner);
        }
        if (view.equals("posix")) {
            readers.put("group", PosixAttributes::group);
            readers.put("permissions", PosixAttributes::permissions);
        }
        return readers;
    }

    private static String withoutView(String query) {
        return query.substring(query.indexOf(':') + 1);
    }
}
