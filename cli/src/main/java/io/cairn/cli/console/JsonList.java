package io.cairn.cli.console;

import com.google.gson.JsonElement;
import org.jspecify.annotations.Nullable;

/** Prints a JSON array as it grows, one element to a line. */
public final class JsonList implements AutoCloseable {
    private final Console console;
    /** Held back until it is known whether a comma follows. */
    private @Nullable JsonElement last;

    public JsonList(Console console) {
        this.console = console;
    }

    public void add(JsonElement element) {
        console.println(last == null ? "[" : last + ",");
        last = element;
    }

    @Override
    public void close() {
        if (last == null) {
            console.println("[]");
        } else {
            console.println(last.toString());
            console.println("]");
        }
    }
}
