package io.cairn.cli.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/** Any bytes as a string, and back without loss. A byte that is not UTF-8 becomes a lone surrogate, U+DC80 to U+DCFF. */
public final class RawText {
    private static final int RAW_BYTES = 0xDC00;

    private RawText() {}

    public static String decode(byte[] bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer out = CharBuffer.allocate(bytes.length);
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (RAW_BYTES + Byte.toUnsignedInt(in.get())));
        }
        return out.flip().toString();
    }

    public static byte[] encode(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        int start = 0;
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            if (isRawByte(text.codePointAt(i))) {
                bytes.writeBytes(text.substring(start, i).getBytes(UTF_8));
                bytes.write(text.charAt(i) - RAW_BYTES);
                start = i + 1;
            }
        }
        bytes.writeBytes(text.substring(start).getBytes(UTF_8));
        return bytes.toByteArray();
    }

    /** The text with escapes in place of all that a terminal would act on, or could not show. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            int character = text.codePointAt(i);
            if (character == '\n') {
                shown.append("\\n");
            } else if (isRawByte(character) || Character.isISOControl(character) || reordersText(character)) {
                for (byte each : encode(Character.toString(character))) {
                    shown.append("\\x%02x".formatted(each));
                }
            } else {
                shown.appendCodePoint(character);
            }
        }
        return shown.toString();
    }

    private static boolean isRawByte(int character) {
        return RAW_BYTES + 0x80 <= character && character <= RAW_BYTES + 0xFF;
    }

    private static boolean reordersText(int character) {
        return (0x202A <= character && character <= 0x202E) || (0x2066 <= character && character <= 0x2069);
    }
}
