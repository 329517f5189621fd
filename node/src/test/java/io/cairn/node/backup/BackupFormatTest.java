package io.cairn.node.backup;

import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import io.cairn.node.restore.Restore;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.wire.BackupPart;
import io.cairn.protocol.wire.BackupSummary;
import io.cairn.protocol.wire.RowPage;
import io.cairn.protocol.wire.StoredRow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackupFormatTest {
    private static final int LAST_BYTE_OF_VERSION = 11;

    @ParameterizedTest
    @CsvSource({"2, 0, 1", "1, 0, 2", "1, 1, 2"})
    void aNewerFileOrNewerTablesAreRefusedBeforeAnyNodeIsAsked(
            byte fileVersion, int group, int tablesVersion, @TempDir Path directory) throws IOException {
        ClusterKey key = ClusterKey.generate();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        BackupFile backup = new BackupFile(out);
        StoredRow.Builder version = StoredRow.newBuilder()
                .setKey(ByteString.fromHex("01"))
                .setValue(ByteString.fromHex("%016x".formatted(tablesVersion)));
        backup.write(BackupPart.newBuilder()
                .setPage(RowPage.newBuilder().setGroup(group).addRows(version)));
        backup.write(
                BackupPart.newBuilder().setSummary(BackupSummary.newBuilder().setCluster(key.cluster())));
        byte[] bytes = out.toByteArray();
        bytes[LAST_BYTE_OF_VERSION] = fileVersion;
        Path file = Files.write(directory.resolve("backup"), bytes);
        Restore.Host host = new Restore.Host("node1", directory, new InetSocketAddress(0), key);

        assertThatIOException()
                .isThrownBy(() -> new Restore(file, host))
                .withMessageEndingWith(file + " has format 2, and this Cairn reads 1. Run the Cairn that wrote it.");
    }
}
