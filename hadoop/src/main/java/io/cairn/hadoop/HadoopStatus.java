package io.cairn.hadoop;

import io.cairn.client.Accounts;
import io.cairn.client.CairnPath;
import io.cairn.protocol.Defaults;
import java.io.IOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** Cairn's attributes as Hadoop's. */
final class HadoopStatus extends FileStatus {
    private static final long serialVersionUID = 1;
    private static final int PERMISSIONS_AND_STICKY = 01777;

    private final transient Replication replication;

    HadoopStatus(CairnPath path, io.cairn.client.FileStatus status, Replication replication) {
        super(
                status.size(),
                status.isDirectory(),
                0,
                status.isDirectory() ? 0 : Defaults.OBJECT_SIZE,
                status.modified().toEpochMilli(),
                status.accessed().toEpochMilli(),
                new FsPermission((short) (status.mode() & PERMISSIONS_AND_STICKY)),
                Accounts.USERS.nameOf(status.uid()),
                Accounts.GROUPS.nameOf(status.gid()),
                new Path(CairnFileSystem.SCHEME, null, path.toString()));
        this.replication = replication;
    }

    @Override
    public short getReplication() {
        return isDirectory() ? 0 : replication.getOrDefault();
    }

    /** What is serialized is a plain status. */
    Object writeReplace() throws IOException {
        return new FileStatus(this);
    }
}
