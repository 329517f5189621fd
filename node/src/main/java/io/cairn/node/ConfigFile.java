package io.cairn.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cairn.node.NodeConfig.Founder;
import io.cairn.node.NodeConfig.Owner;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Formats;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.auth.Addresses;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;

/** A {@link NodeConfig} as a properties file. The entries of a list are numbered from 1. */
final class ConfigFile {
    private static final int FORMAT = 1;
    private static final int MAX_BYTES = 1 << 20;

    private final Properties values = new Properties();
    private final Path directory;

    private ConfigFile(Path directory) {
        this.directory = directory;
    }

    static NodeConfig read(Path directory) throws IOException {
        Path path = NodeConfig.fileIn(directory);
        ConfigFile file = new ConfigFile(directory);
        try (InputStream in = Files.newInputStream(path)) {
            file.values.load(new StringReader(new String(in.readNBytes(MAX_BYTES), UTF_8)));
            Formats.require(path, file.get("format"), FORMAT);
            return file.parse();
        } catch (NoSuchFileException e) {
            throw new CairnException(
                    ErrorCode.ENOENT,
                    path + " is missing: this is not a node's directory, or it was wiped. Check the path, or set the"
                            + " node up again.");
        } catch (IllegalArgumentException | DateTimeParseException e) {
            throw new CairnException(
                    ErrorCode.EINVAL, "cannot use %s: %s. Correct the file.".formatted(path, e.getMessage()));
        }
    }

    static void write(NodeConfig config) throws IOException {
        ConfigFile file = new ConfigFile(config.directory());
        file.fill(config);
        StringWriter text = new StringWriter();
        file.values.store(text, "A Cairn node. Changes take effect when it next starts.");
        PrivateFiles.createDirectories(config.directory());
        PrivateFiles.write(
                NodeConfig.fileIn(config.directory()), text.toString().getBytes(UTF_8));
    }

    private NodeConfig parse() {
        return new NodeConfig(
                get("name"),
                directory,
                Addresses.parse(get("address")),
                get("rack"),
                getAll("disk", directory::resolve),
                getAll("founder", ConfigFile::founder),
                getAll("join", Addresses::parse),
                directory.resolve(get("key")),
                new Owner(Integer.parseUnsignedInt(get("root.uid")), Integer.parseUnsignedInt(get("root.gid"))),
                Duration.parse(get("grace")),
                Roles.parse(values.getProperty("roles", "all")),
                values.containsKey("replication") ? Addresses.parse(get("replication")) : null,
                Integer.parseInt(values.getProperty("dashboard", "0").strip()));
    }

    private void fill(NodeConfig config) {
        values.setProperty("format", Integer.toString(FORMAT));
        values.setProperty("name", config.name());
        values.setProperty("address", NetUtil.toSocketAddressString(config.address()));
        values.setProperty("rack", config.rack());
        putAll("disk", config.disks(), this::portable);
        putAll("founder", config.founders(), each -> each.name() + "@" + NetUtil.toSocketAddressString(each.address()));
        putAll("join", config.joinThrough(), NetUtil::toSocketAddressString);
        values.setProperty("key", portable(config.keyFile()));
        values.setProperty(
                "root.uid", Integer.toUnsignedString(config.rootOwner().uid()));
        values.setProperty(
                "root.gid", Integer.toUnsignedString(config.rootOwner().gid()));
        values.setProperty("grace", config.gracePeriod().toString());
        values.setProperty("roles", String.join(",", Roles.names(config.roles())));
        values.setProperty("dashboard", Integer.toString(config.dashboardPort()));
        InetSocketAddress replication = config.replicationAddress();
        if (replication != null) {
            values.setProperty("replication", NetUtil.toSocketAddressString(replication));
        }
    }

    private String portable(Path path) {
        boolean nearby = path.startsWith(requireNonNull(directory.getParent()));
        return (nearby ? directory.relativize(path) : path).toString();
    }

    private String get(String name) {
        String value = values.getProperty(name);
        if (value == null) {
            throw new IllegalArgumentException("it has no '" + name + "' line");
        }
        return value.strip();
    }

    private <T> List<T> getAll(String name, Function<String, T> parser) {
        // Counting the lines makes a gap in the numbers an error, where stopping at it would drop a disk unseen.
        long count = values.stringPropertyNames().stream()
                .filter(key -> key.startsWith(name + "."))
                .count();
        List<T> all = new ArrayList<>();
        for (int number = 1; number <= count; number++) {
            all.add(parser.apply(get(name + "." + number)));
        }
        return all;
    }

    private <T> void putAll(String name, List<T> all, Function<T, String> printer) {
        for (int i = 0; i < all.size(); i++) {
            values.setProperty(name + "." + (i + 1), printer.apply(all.get(i)));
        }
    }

    private static Founder founder(String text) {
        int at = text.indexOf('@');
        if (at < 0) {
            throw new IllegalArgumentException("'" + text + "' is not NAME@HOST:PORT");
        }
        return new Founder(text.substring(0, at), Addresses.parse(text.substring(at + 1)));
    }
}
