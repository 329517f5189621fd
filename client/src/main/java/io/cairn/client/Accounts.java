package io.cairn.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The names of this machine's users or groups, for interfaces that speak in names: Cairn itself stores numbers. Java 17
 * cannot ask the name service, so {@code getent} does, once for each account. Any thread may call it.
 */
public final class Accounts {
    public static final Accounts USERS = new Accounts("passwd");
    public static final Accounts GROUPS = new Accounts("group");

    private static final int MAX_REMEMBERED = 65_536;
    private static final long NOBODY_IN_CHOWN = 0xFFFF_FFFFL;

    private final String database;
    private final Map<Integer, String> names = new ConcurrentHashMap<>();
    private final Map<String, Integer> numbers = new ConcurrentHashMap<>();

    private record Account(String name, int number) {}

    private Accounts(String database) {
        this.database = database;
    }

    /** The account's name, or its number if this machine knows no name for it. */
    public String nameOf(int number) {
        String name = names.get(number);
        if (name == null) {
            String digits = Integer.toUnsignedString(number);
            name = find(digits).map(Account::name).orElse(digits);
            remember(names, number, name);
        }
        return name;
    }

    /** The number that a name stands for. A number stands for itself. */
    public OptionalInt numberOf(String name) {
        if (name.matches("[0-9]+")) {
            return name.length() <= 10 && Long.parseLong(name) < NOBODY_IN_CHOWN
                    ? OptionalInt.of(Integer.parseUnsignedInt(name))
                    : OptionalInt.empty();
        }
        if (!numbers.containsKey(name) && !name.startsWith("-")) {
            find(name).ifPresent(account -> remember(numbers, name, account.number()));
        }
        Integer number = numbers.get(name);
        return number == null ? OptionalInt.empty() : OptionalInt.of(number);
    }

    private Optional<Account> find(String key) {
        ProcessBuilder getent =
                new ProcessBuilder("getent", database, key).redirectError(ProcessBuilder.Redirect.DISCARD);
        try (InputStream line = getent.start().getInputStream()) {
            // Both databases start with the name, a password and the number.
            String[] fields = new String(line.readAllBytes(), UTF_8).split(":", -1);
            return fields.length < 3
                    ? Optional.empty()
                    : Optional.of(new Account(fields[0], Integer.parseUnsignedInt(fields[2])));
        } catch (IOException noNameService) {
            return Optional.empty();
        }
    }

    private static <K, V> void remember(Map<K, V> known, K key, V value) {
        if (known.size() >= MAX_REMEMBERED) {
            known.clear();
        }
        known.put(key, value);
    }
}
