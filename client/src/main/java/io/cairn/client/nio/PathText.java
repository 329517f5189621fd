package io.cairn.client.nio;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.InvalidPathException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes and reads the text of a {@link NioPath}. It has one character for each byte, so that a name that is not UTF-8
 * can be listed and opened again, and it has no repeated or trailing slash.
 */
final class PathText {
    private static final Pattern SLASHES = Pattern.compile("//+");
    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
    private static final Pattern NEEDS_ESCAPE = Pattern.compile("[^\\w/.~!$&'()*+,;=:@-]");

    private PathText() {}

    static String of(String path) {
        if (!UTF_8.newEncoder().canEncode(path)) {
            throw new InvalidPathException(path, "it is not valid Unicode");
        }
        return of(path.getBytes(UTF_8));
    }

    static String of(byte[] path) {
        return tidy(new String(path, ISO_8859_1));
    }

    static String ofUri(URI uri) {
        String escaped = new String(uri.getRawPath().getBytes(UTF_8), ISO_8859_1);
        return tidy(ESCAPE.matcher(escaped)
                .replaceAll(hex -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(hex.group(1), 16)))));
    }

    static URI toUri(String absolute) {
        String escaped = NEEDS_ESCAPE
                .matcher(absolute)
                .replaceAll(one -> "%%%02X".formatted((int) one.group().charAt(0)));
        return URI.create(CairnFileSystemProvider.SCHEME + "://" + escaped);
    }

    static byte[] toBytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    private static String tidy(String text) {
        if (text.indexOf(0) >= 0) {
            throw new InvalidPathException(new String(toBytes(text), UTF_8), "a name cannot hold NUL");
        }
        String single = text.contains("//") ? SLASHES.matcher(text).replaceAll("/") : text;
        return single.length() > 1 && single.endsWith("/") ? single.substring(0, single.length() - 1) : single;
    }
}
