package io.cairn.cli.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/** Local paths as bytes. Java's conversions to and from strings lose bytes; those to and from URIs do not. */
public final class LocalPaths {
    private static final Path ROOT = Path.of("/");

    private LocalPaths() {}

    /** The path that a command-line argument names. */
    public static Path of(String argument) {
        return of(RawText.encode(argument));
    }

    public static Path of(byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        if (isAscii(text)) {
            return Path.of(text);
        }
        Path path = text.startsWith("/") ? ROOT : Path.of("");
        for (String name : text.split("/", -1)) {
            if (!name.isEmpty()) {
                String escaped = HexFormat.of().withPrefix("%").formatHex(name.getBytes(ISO_8859_1));
                path = path.resolve(Path.of(URI.create("file:///" + escaped)).getName(0));
            }
        }
        return path;
    }

    public static byte[] bytesOf(Path path) {
        if (isAscii(path.toString())) {
            return path.toString().getBytes(US_ASCII);
        }
        String escaped = ROOT.resolve(path).toUri().getRawPath();
        String trimmed =
                escaped.substring(path.isAbsolute() ? 0 : 1, escaped.length() - (escaped.endsWith("/") ? 1 : 0));
        return URLDecoder.decode(trimmed.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1);
    }

    /** The last name, which is empty for the root. */
    public static byte[] nameOf(Path path) {
        Path name = path.getFileName();
        return name == null ? new byte[0] : bytesOf(name);
    }

    private static boolean isAscii(String text) {
        return text.chars().allMatch(character -> character < 0x80);
    }
}
