package io.cairn.client.nio;

import io.cairn.client.Cairn;
import io.cairn.client.Caller;
import io.cairn.client.ClientOptions;
import java.io.IOException;
import java.nio.file.ClosedFileSystemException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One connection to a cluster. */
final class NioFileSystem extends FileSystem {
    private final CairnFileSystemProvider provider;
    private final Caller caller;
    private final Cairn cairn;
    private final OpenChannels channels;
    private final LockTable locks = new LockTable();
    private final AtomicBoolean open = new AtomicBoolean(true);

    NioFileSystem(CairnFileSystemProvider provider, ClientOptions options) throws IOException {
        this.provider = provider;
        this.caller = Caller.of(options);
        this.cairn = Cairn.connect(options);
        this.channels = new OpenChannels();
    }

    Cairn cairn() {
        if (!isOpen()) {
            throw new ClosedFileSystemException();
        }
        return cairn;
    }

    Caller caller() {
        return caller;
    }

    OpenChannels channels() {
        return channels;
    }

    LockTable locks() {
        return locks;
    }

    @Override
    public FileSystemProvider provider() {
        return provider;
    }

    @Override
    public void close() throws IOException {
        if (open.getAndSet(false)) {
            try (cairn) {
                channels.close();
            }
        }
    }

    @Override
    public boolean isOpen() {
        return open.get();
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public String getSeparator() {
        return "/";
    }

    @Override
    public Iterable<Path> getRootDirectories() {
        return List.of(getPath("/"));
    }

    @Override
    public Iterable<FileStore> getFileStores() {
        return List.of(new NioFileStore(this));
    }

    @Override
    public Set<String> supportedFileAttributeViews() {
        return NamedAttributes.VIEWS;
    }

    @Override
    public NioPath getPath(String first, String... more) {
        String joined = Stream.concat(Stream.of(first), Stream.of(more))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("/"));
        return new NioPath(this, PathText.of(joined));
    }

    /** Linux's matchers look only at a path's text, whoever made it. */
    @Override
    public PathMatcher getPathMatcher(String syntaxAndPattern) {
        return FileSystems.getDefault().getPathMatcher(syntaxAndPattern);
    }

    @Override
    public UserPrincipalLookupService getUserPrincipalLookupService() {
        return new Principals();
    }

    @Override
    public WatchService newWatchService() {
        throw new UnsupportedOperationException("Cairn cannot watch directories. To follow a file, use Cairn.follow.");
    }
}
