package io.cairn.hadoop;

import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.HadoopIllegalArgumentException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.jspecify.annotations.Nullable;

/**
 * Cairn as Hadoop's {@link FileSystem}, for {@code cairn:///path}. Where Hadoop's specification leaves a choice, it does
 * what HDFS does. Every call is made as the credential's user, whoever Hadoop's current user is.
 */
public final class CairnFileSystem extends FileSystem {
    /** The credential's file. The default is that of {@code CAIRN_CREDENTIAL}, or else the local cluster's. */
    public static final String CREDENTIAL = "fs.cairn.credential";

    /** How long a call keeps trying while the cluster does not answer, such as {@code 90s}. */
    public static final String TIMEOUT = "fs.cairn.timeout";

    static final String SCHEME = "cairn";
    private static final URI ROOT = URI.create(SCHEME + ":///");
    private static final Set<String> CAPABILITIES = Set.of(
            CommonPathCapabilities.FS_APPEND,
            CommonPathCapabilities.FS_CHECKSUMS,
            CommonPathCapabilities.FS_PERMISSIONS,
            CommonPathCapabilities.FS_TRUNCATE);

    private final Writers writers = new Writers();
    private volatile @Nullable Connection connection;
    private volatile Path workingDirectory = new Path(ROOT);

    private interface Question<T> {
        T ask(Cairn cairn, CairnPath path) throws IOException;
    }

    @Override
    public void initialize(URI uri, Configuration conf) throws IOException {
        if (uri.getRawAuthority() != null) {
            throw new IOException("cannot use " + uri + ": write cairn:///path, with three slashes and no host."
                    + " The credential names the cluster; choose another with " + CREDENTIAL + ".");
        }
        super.initialize(uri, conf);
        setConf(conf);
        workingDirectory = getHomeDirectory();
        connection = Connection.share(conf);
    }

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public URI getUri() {
        return ROOT;
    }

    /** There are no delegation tokens. */
    @Override
    public @Nullable String getCanonicalServiceName() {
        return null;
    }

    @Override
    public Path getWorkingDirectory() {
        return workingDirectory;
    }

    @Override
    public void setWorkingDirectory(Path directory) {
        workingDirectory = makeQualified(directory);
    }

    @Override
    public boolean hasPathCapability(Path path, String capability) throws IOException {
        return super.hasPathCapability(path, capability) || CAPABILITIES.contains(capability.toLowerCase(Locale.ROOT));
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        return new FSDataInputStream(new HadoopInputStream(read(path, Cairn::read), statistics));
    }

    @Override
    public FSDataOutputStream create(
            Path path,
            FsPermission permission,
            boolean overwrite,
            int bufferSize,
            short replication,
            long blockSize,
            @Nullable Progressable progress)
            throws IOException {
        EnumSet<CreateFlag> flags =
                overwrite ? EnumSet.of(CreateFlag.CREATE, CreateFlag.OVERWRITE) : EnumSet.of(CreateFlag.CREATE);
        return create(path, masked(permission, FsPermission.getFileDefault()), flags, true);
    }

    @Override
    public FSDataOutputStream create(
            Path path,
            FsPermission permission,
            EnumSet<CreateFlag> flags,
            int bufferSize,
            short replication,
            long blockSize,
            @Nullable Progressable progress,
            Options.@Nullable ChecksumOpt checksum)
            throws IOException {
        return create(path, masked(permission, FsPermission.getFileDefault()), flags, true);
    }

    @Override
    public FSDataOutputStream createNonRecursive(
            Path path,
            FsPermission permission,
            EnumSet<CreateFlag> flags,
            int bufferSize,
            short replication,
            long blockSize,
            @Nullable Progressable progress)
            throws IOException {
        return create(path, masked(permission, FsPermission.getFileDefault()), flags, false);
    }

    /** The permission has had the umask applied. */
    FSDataOutputStream create(Path path, FsPermission permission, EnumSet<CreateFlag> flags, boolean parents)
            throws IOException {
        CreateFlag.validate(flags);
        if (flags.contains(CreateFlag.APPEND) || !flags.contains(CreateFlag.CREATE)) {
            boolean exists = exists(path);
            CreateFlag.validate(path, exists, flags);
            if (exists && flags.contains(CreateFlag.APPEND)) {
                return append(path);
            }
        }
        CreateOptions mode = CreateOptions.DEFAULT.mode(permission.toShort());
        CreateOptions options = flags.contains(CreateFlag.OVERWRITE) ? mode.replacing() : mode;
        try {
            return change(path, (cairn, file) -> writers.create(cairn, file, options))
                    .counted(statistics);
        } catch (FileNotFoundException noParent) {
            if (!parents) {
                throw noParent;
            }
            mkdirs(makeQualified(path).getParent());
            return create(path, permission, flags, false);
        }
    }

    @Override
    public FSDataOutputStream append(Path path, int bufferSize, @Nullable Progressable progress) throws IOException {
        return change(path, writers::append).counted(statistics);
    }

    @Override
    public boolean truncate(Path path, long length) throws IOException {
        return change(path, (cairn, file) -> {
            long size = cairn.stat(file).size();
            if (length < 0 || length > size) {
                throw new HadoopIllegalArgumentException(
                        "cannot truncate " + path + " to " + length + " bytes: it has " + size);
            }
            cairn.truncate(file, length);
            return true;
        });
    }

    @Override
    public boolean mkdirs(Path path, FsPermission permission) throws IOException {
        return makeDirectory(path, masked(permission, FsPermission.getDirDefault()), true);
    }

    /** The permission has had the umask applied. */
    boolean makeDirectory(Path path, FsPermission permission, boolean parents) throws IOException {
        return change(path, (cairn, directory) -> Names.makeDirectory(cairn, directory, permission.toShort(), parents));
    }

    @Override
    public boolean rename(Path source, Path target) throws IOException {
        return change(source, (cairn, from) -> Names.move(cairn, from, inCairn(target)));
    }

    @Override
    @SuppressWarnings("deprecation") // The inherited one deletes the target first.
    public void rename(Path source, Path target, Options.Rename... options) throws IOException {
        boolean overwrite = List.of(options).contains(Options.Rename.OVERWRITE);
        change(source, (cairn, from) -> Names.rename(cairn, from, inCairn(target), overwrite));
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        return change(path, (cairn, entry) -> Names.delete(cairn, entry, recursive));
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        return read(path, Statuses::of);
    }

    @Override
    public FileStatus[] listStatus(Path path) throws IOException {
        List<FileStatus> statuses = new ArrayList<>();
        for (RemoteIterator<FileStatus> entries = listStatusIterator(path); entries.hasNext(); ) {
            statuses.add(entries.next());
        }
        return statuses.toArray(FileStatus[]::new);
    }

    @Override
    public RemoteIterator<FileStatus> listStatusIterator(Path path) throws IOException {
        return read(path, Statuses::list);
    }

    @Override
    protected RemoteIterator<LocatedFileStatus> listLocatedStatus(Path path, PathFilter filter) throws IOException {
        return RemoteIterators.mappingRemoteIterator(
                RemoteIterators.filteringRemoteIterator(
                        listStatusIterator(path), status -> filter.accept(status.getPath())),
                status -> new LocatedFileStatus(
                        status, status.isFile() ? getFileBlockLocations(status, 0, status.getLen()) : null));
    }

    @Override
    public BlockLocation @Nullable [] getFileBlockLocations(@Nullable FileStatus file, long start, long length)
            throws IOException {
        if (file == null) {
            return null;
        }
        if (start < 0 || length < 0) {
            throw new IllegalArgumentException("the start and the length must not be negative");
        }
        return read(file.getPath(), (cairn, path) -> connection().blocks().of(path, file.getLen(), start, length));
    }

    @Override
    public ContentSummary getContentSummary(Path path) throws IOException {
        return read(path, Statuses::summaryOf);
    }

    @Override
    public FileChecksum getFileChecksum(Path path, long length) throws IOException {
        return read(path, (cairn, file) -> Checksums.of(cairn, file, length));
    }

    @Override
    public void access(Path path, FsAction action) throws IOException {
        if (!connection().caller().may(read(path, Cairn::stat), Statuses.bitsOf(action))) {
            throw new AccessControlException("the credential does not give " + action.SYMBOL + " on " + path);
        }
    }

    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
        set(path, AttributeChange.NONE.mode(permission.toShort()));
    }

    @Override
    public void setOwner(Path path, @Nullable String user, @Nullable String group) throws IOException {
        set(path, Statuses.ownedBy(path, user, group));
    }

    @Override
    public void setTimes(Path path, long modified, long accessed) throws IOException {
        set(path, Statuses.dated(modified, accessed));
    }

    @Override
    public boolean setReplication(Path path, short count) throws IOException {
        return change(path, (cairn, entry) -> Replication.set(cairn, entry, count));
    }

    @Override
    @SuppressWarnings("deprecation") // The calls that replace it come here.
    public short getDefaultReplication() {
        return Defaults.REPLICAS;
    }

    @Override
    @SuppressWarnings("deprecation") // The calls that replace it come here.
    public long getDefaultBlockSize() {
        return Defaults.OBJECT_SIZE;
    }

    @Override
    public FsStatus getStatus(@Nullable Path path) throws IOException {
        ClusterStatus status = connection().cairn().briefStatus();
        return new FsStatus(status.getCapacityBytes(), status.getUsedBytes(), status.getFreeBytes());
    }

    /** Closes the files that are still being written, as HDFS does. Hadoop calls this when the JVM exits. */
    @Override
    public synchronized void close() throws IOException {
        Connection shared = connection;
        if (shared != null) {
            try (shared;
                    writers) {
                super.close();
            } finally {
                connection = null;
            }
        }
    }

    private void set(Path path, AttributeChange attributes) throws IOException {
        change(path, (cairn, entry) -> cairn.setAttributes(entry, attributes));
    }

    private <T> T read(Path path, Question<T> question) throws IOException {
        statistics.incrementReadOps(1);
        try {
            return question.ask(connection().cairn(), inCairn(path));
        } catch (CairnException e) {
            throw Failures.ofReading(e);
        }
    }

    private <T> T change(Path path, Question<T> question) throws IOException {
        statistics.incrementWriteOps(1);
        try {
            return question.ask(connection().cairn(), inCairn(path));
        } catch (CairnException e) {
            throw Failures.ofChanging(e, path);
        }
    }

    private CairnPath inCairn(Path path) {
        checkPath(path);
        return CairnPath.of(fixRelativePart(path).toUri().getPath());
    }

    private FsPermission masked(@Nullable FsPermission given, FsPermission usual) {
        return Objects.requireNonNullElse(given, usual).applyUMask(FsPermission.getUMask(getConf()));
    }

    private Connection connection() throws IOException {
        Connection open = connection;
        if (open == null) {
            throw new IOException("this file system is closed. Get another from FileSystem.get.");
        }
        return open;
    }
}
