package io.cairn.protocol.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Formats;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;

/** A small text file that holds a secret: a format line, then named values. */
final class KeyFile {
    static final String TLS_ON_LOOPBACK = "tls.on.loopback";

    private static final int FORMAT = 1;
    private static final int MAX_BYTES = 64 << 10;

    private final Properties values = new Properties();

    private KeyFile() {}

    /** Reads a file of one kind. The parser throws {@link IllegalArgumentException} at a value that it rejects. */
    static <T> T read(Path path, String kind, Function<KeyFile, T> parser) throws IOException {
        KeyFile file = new KeyFile();
        try (InputStream in = Files.newInputStream(path)) {
            file.values.load(new StringReader(new String(in.readNBytes(MAX_BYTES), UTF_8)));
            Formats.require(path, file.get("format"), FORMAT);
            return parser.apply(file);
        } catch (IllegalArgumentException e) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "%s is not a usable %s: %s. Check the path, or copy the file again."
                            .formatted(path, kind, e.getMessage()));
        }
    }

    static void write(Path path, String kind, Map<String, String> values) throws IOException {
        Properties properties = new Properties();
        properties.putAll(values);
        properties.put("format", Integer.toString(FORMAT));
        StringWriter text = new StringWriter();
        properties.store(text, "A Cairn " + kind + ". Keep it secret.");
        PrivateFiles.write(path, text.toString().getBytes(UTF_8));
    }

    static String encode(ByteString bytes) {
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    ByteString getBytes(String name) {
        return ByteString.copyFrom(Base64.getDecoder().decode(get(name)));
    }

    boolean getFlag(String name) {
        String value = get(name).toLowerCase(Locale.ROOT);
        if (!value.equals("true") && !value.equals("false")) {
            throw new IllegalArgumentException("its '" + name + "' is neither true nor false");
        }
        return value.equals("true");
    }

    String get(String name) {
        String value = values.getProperty(name);
        if (value == null) {
            throw new IllegalArgumentException("it has no '" + name + "' line");
        }
        return value.strip();
    }
}
