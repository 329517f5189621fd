package io.cairn.client.nio;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.FileStatus;
import io.cairn.client.cluster.Futures;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemAlreadyExistsException;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.LinkOption;
import java.nio.file.NotLinkException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.spi.FileSystemProvider;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Cairn through {@code java.nio.file}. It is found by service loading, so {@code Path.of(URI.create("cairn:///a"))} is
 * all that a program needs. A provider has one open file system at a time; for a second cluster, make a second provider.
 */
public final class CairnFileSystemProvider extends FileSystemProvider {
    static final String SCHEME = "cairn";
    private static final String CREDENTIAL = "credential";
    private static final String TIMEOUT = "timeout";

    private @Nullable NioFileSystem current;

    @Override
    public String getScheme() {
        return SCHEME;
    }

    /** The settings are {@code credential}, a file, and {@code timeout}, a {@link Duration}. Both have defaults. */
    @Override
    public synchronized FileSystem newFileSystem(URI uri, Map<String, ?> settings) throws IOException {
        check(uri);
        if (current != null && current.isOpen()) {
            throw new FileSystemAlreadyExistsException("Cairn is open already. Close it, or use a new provider.");
        }
        current = new NioFileSystem(this, optionsFrom(settings));
        return current;
    }

    @Override
    public synchronized FileSystem getFileSystem(URI uri) {
        check(uri);
        if (current == null || !current.isOpen()) {
            throw new FileSystemNotFoundException("Cairn is not open. Use Path.of(uri) or FileSystems.newFileSystem.");
        }
        return current;
    }

    /** Connects with the default credential, unless the file system is open. */
    @Override
    public synchronized Path getPath(URI uri) {
        check(uri);
        if (current == null || !current.isOpen()) {
            try {
                current = new NioFileSystem(this, ClientOptions.defaults());
            } catch (IOException e) {
                FileSystemNotFoundException failure = new FileSystemNotFoundException(e.getMessage());
                failure.initCause(e);
                throw failure;
            }
        }
        return new NioPath(current, PathText.ofUri(uri));
    }

    @Override
    public InputStream newInputStream(Path path, OpenOption... options) throws IOException {
        if (Arrays.stream(options).allMatch(StandardOpenOption.READ::equals)) {
            NioPath file = NioPath.from(path);
            return new NioInputStream(file.ask(Cairn::read));
        }
        return super.newInputStream(path, options);
    }

    @Override
    public SeekableByteChannel newByteChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... given)
            throws IOException {
        return newFileChannel(path, options, given);
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... given)
            throws IOException {
        return new Opening(options).open(NioPath.from(path), Modes.ofNewFile(given));
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(Path path, DirectoryStream.Filter<? super Path> filter)
            throws IOException {
        return new NioDirectoryStream(NioPath.from(path), filter);
    }

    @Override
    public void createDirectory(Path path, FileAttribute<?>... given) throws IOException {
        int mode = Modes.ofNewDirectory(given);
        NioPath.from(path).run((cairn, directory) -> cairn.createDirectory(directory, mode));
    }

    @Override
    public void createSymbolicLink(Path link, Path target, FileAttribute<?>... given) throws IOException {
        if (given.length > 0) {
            throw new UnsupportedOperationException("a symbolic link takes no attributes");
        }
        byte[] text = NioPath.from(target).toBytes();
        NioPath.from(link).run((cairn, path) -> Futures.await(cairn.async().createSymbolicLink(path, text)));
    }

    @Override
    public void createLink(Path link, Path existing) throws IOException {
        CairnPath file = NioPath.from(existing).inCairn();
        NioPath.from(link).run((cairn, path) -> cairn.createLink(path, file));
    }

    @Override
    public Path readSymbolicLink(Path path) throws IOException {
        NioPath link = NioPath.from(path);
        FileStatus status = link.status(false);
        if (!status.isSymbolicLink()) {
            throw new NotLinkException(link.toString());
        }
        return link.targetOf(status);
    }

    @Override
    public void delete(Path path) throws IOException {
        NioPath.from(path).run(Cairn::delete);
    }

    @Override
    public void copy(Path source, Path target, CopyOption... options) throws IOException {
        new Transfer(NioPath.from(source), NioPath.from(target), options).copy();
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        new Transfer(NioPath.from(source), NioPath.from(target), options).move();
    }

    @Override
    public boolean isSameFile(Path one, Path other) throws IOException {
        NioPath path = NioPath.from(one);
        return path.equals(other)
                || (path.getFileSystem().equals(other.getFileSystem())
                        && path.status(true).inode()
                                == NioPath.from(other).status(true).inode());
    }

    @Override
    public boolean isHidden(Path path) {
        Path name = NioPath.from(path).getFileName();
        return name != null && name.toString().startsWith(".");
    }

    @Override
    public FileStore getFileStore(Path path) throws IOException {
        NioPath file = NioPath.from(path);
        file.status(true);
        return new NioFileStore(file.getFileSystem());
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        NioPath file = NioPath.from(path);
        if (!file.getFileSystem().caller().may(file.status(true), Modes.of(modes))) {
            throw new AccessDeniedException(file.toString());
        }
    }

    @Override
    public <V extends FileAttributeView> @Nullable V getFileAttributeView(
            Path path, Class<V> type, LinkOption... options) {
        PosixView view = viewOf(path, options);
        return type.isInstance(view) ? type.cast(view) : null;
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        if (!type.isAssignableFrom(PosixFileAttributes.class)) {
            throw new UnsupportedOperationException("Cairn has basic and POSIX attributes, and no " + type.getName());
        }
        return type.cast(viewOf(path, options).readAttributes());
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) throws IOException {
        return NamedAttributes.read(viewOf(path, options), names);
    }

    @Override
    public void setAttribute(Path path, String name, Object value, LinkOption... options) throws IOException {
        NamedAttributes.set(viewOf(path, options), name, value);
    }

    private static PosixView viewOf(Path path, LinkOption... options) {
        return new PosixView(NioPath.from(path), !List.of(options).contains(LinkOption.NOFOLLOW_LINKS));
    }

    private static ClientOptions optionsFrom(Map<String, ?> settings) {
        ClientOptions options = ClientOptions.defaults();
        for (Map.Entry<String, ?> setting : settings.entrySet()) {
            if (setting.getKey().equals(CREDENTIAL)) {
                options = options.withCredential(Path.of(String.valueOf(setting.getValue())));
            } else if (setting.getKey().equals(TIMEOUT) && setting.getValue() instanceof Duration timeout) {
                options = options.withTimeout(timeout);
            } else {
                throw new IllegalArgumentException(
                        "cannot use " + setting + ": the settings are credential (a file) and timeout (a Duration)");
            }
        }
        return options;
    }

    private static void check(URI uri) {
        if (!SCHEME.equalsIgnoreCase(uri.getScheme())
                || uri.isOpaque()
                || uri.getRawAuthority() != null
                || uri.getRawQuery() != null
                || uri.getRawFragment() != null) {
            throw new IllegalArgumentException(
                    uri + " is not of the form cairn:///path. It has no host: the credential names the cluster.");
        }
    }
}
