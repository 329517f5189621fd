package io.cairn.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;

/** Parts that many JSON reports have. */
public final class Json {
    private Json() {}

    public static JsonArray array(List<String> strings) {
        return array(strings, JsonPrimitive::new);
    }

    public static <T> JsonArray array(List<T> items, Function<T, JsonElement> toJson) {
        JsonArray array = new JsonArray();
        items.forEach(item -> array.add(toJson.apply(item)));
        return array;
    }

    /** JSON holds only text, so bytes that are not UTF-8 are given exactly in a second field. */
    public static void addBytes(JsonObject json, String field, byte[] bytes) {
        String text = new String(bytes, UTF_8);
        json.addProperty(field, text);
        if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
            json.addProperty(field + "Base64", Base64.getEncoder().encodeToString(bytes));
        }
    }
}
