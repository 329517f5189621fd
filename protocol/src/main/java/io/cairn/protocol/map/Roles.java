package io.cairn.protocol.map;

import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Role;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** What a node may be used for. */
public final class Roles {
    public static final List<Role> ALL = List.of(Role.MANAGER, Role.METADATA, Role.STORAGE);

    private Roles() {}

    public static List<Role> of(Node node) {
        return node.getRolesCount() == 0 ? ALL : node.getRolesList();
    }

    public static boolean has(Node node, Role role) {
        return of(node).contains(role);
    }

    /** As people write them. */
    public static List<String> names(Collection<Role> roles) {
        return roles.stream()
                .sorted()
                .map(role -> role.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Reads names with commas between them, or {@code all}. */
    public static List<Role> parse(String text) {
        List<String> words = List.of(text.strip().toLowerCase(Locale.ROOT).split("\\s*,\\s*", -1));
        if (words.equals(List.of("all"))) {
            return ALL;
        }
        for (String word : words) {
            if (!names(ALL).contains(word)) {
                throw new IllegalArgumentException(
                        "'" + word + "' is not a role; the roles are " + String.join(", ", names(ALL)));
            }
        }
        return words.stream()
                .map(word -> Role.valueOf(word.toUpperCase(Locale.ROOT)))
                .distinct()
                .sorted()
                .toList();
    }
}
