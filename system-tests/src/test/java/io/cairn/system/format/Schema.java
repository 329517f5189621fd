package io.cairn.system.format;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Message;
import io.cairn.consensus.Table;
import io.cairn.metadata.state.Tables;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.BufferUnderflowException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Every field and enum value of the .proto files, and every table of a shard, with a line each. */
final class Schema {
    static final String FILE = "schema.txt";

    private static final Pattern PACKAGE = Pattern.compile("java_package = \"(.*)\"");
    private static final Pattern MESSAGE = Pattern.compile("(?m)^message (\\w+)");

    private final List<String> lines = new ArrayList<>();

    private Schema() {}

    static List<String> lines() throws IOException {
        Schema schema = new Schema();
        try {
            for (String module : List.of("protocol", "metadata")) {
                try (Stream<Path> tree = Files.walk(Path.of("..", module, "src/main/protobuf"))) {
                    for (Path source :
                            tree.filter(Files::isRegularFile).sorted().toList()) {
                        FileDescriptor file = descriptorOf(Files.readString(source));
                        file.getEnumTypes().forEach(schema::add);
                        file.getMessageTypes().forEach(schema::add);
                    }
                }
            }
            for (Field field : Tables.class.getFields()) {
                if (field.get(null) instanceof Table<?> table) {
                    schema.lines.add("shard table " + table.id() + " " + valueOf(table));
                }
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        return schema.lines;
    }

    private static FileDescriptor descriptorOf(String source) throws ReflectiveOperationException {
        Class<?> message = Class.forName(first(PACKAGE, source) + "." + first(MESSAGE, source));
        return ((Descriptor) message.getMethod("getDescriptor").invoke(null)).getFile();
    }

    private static String first(Pattern pattern, String source) {
        return pattern.matcher(source).results().findFirst().orElseThrow().group(1);
    }

    private void add(EnumDescriptor type) {
        type.getValues()
                .forEach(value -> lines.add(type.getFullName() + " " + value.getNumber() + " " + value.getName()));
    }

    private void add(Descriptor message) {
        for (FieldDescriptor field : message.getFields()) {
            lines.add("%s %s %s: %s%s"
                    .formatted(
                            message.getFullName(), field.getNumber(), field.getName(), ruleOf(field), typeOf(field)));
        }
        message.getEnumTypes().forEach(this::add);
        message.getNestedTypes().forEach(this::add);
    }

    private static String ruleOf(FieldDescriptor field) {
        if (field.getRealContainingOneof() != null) {
            return "one " + field.getRealContainingOneof().getName() + ", ";
        }
        if (field.isRepeated()) {
            return "repeated ";
        }
        return field.hasPresence() ? "optional " : "";
    }

    private static String typeOf(FieldDescriptor field) {
        return switch (field.getType()) {
            case MESSAGE -> field.getMessageType().getFullName();
            case ENUM -> field.getEnumType().getFullName();
            default -> field.getType().name().toLowerCase(Locale.ROOT);
        };
    }

    /** Only a message can be made of no bytes. */
    private static String valueOf(Table<?> table) throws IOException {
        try {
            return ((Message) table.codec().decode(new byte[0]))
                    .getDescriptorForType()
                    .getFullName();
        } catch (BufferUnderflowException _) {
            return "raw";
        }
    }
}
