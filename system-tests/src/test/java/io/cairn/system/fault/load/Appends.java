package io.cairn.system.fault.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.system.fault.history.Block;
import io.cairn.system.fault.history.History;
import java.io.IOException;
import java.util.Arrays;

/** A log that one writer syncs after each record, and now and then starts anew. Its last record is a register. */
final class Appends implements Workload.Shared {
    private static final String KEY = "/log";
    private static final CairnPath PATH = CairnPath.of(KEY);
    private static final int RECORD_BYTES = 1500;
    /** A record's value is a multiple of this that stands for its log, plus its place there. */
    private static final int RECORDS_PER_LOG = 300;

    private CairnOutputStream out;
    private long next;

    @Override
    public void prepare(Client client) throws IOException {
        append(client);
    }

    @Override
    public void change(Client client) throws IOException {
        if (next % RECORDS_PER_LOG == 0) {
            audit(client);
        }
        append(client);
    }

    @Override
    public void look(Client client) throws IOException {
        readLast(3, client.cairn, client.history);
    }

    @Override
    public void audit(Client client) throws IOException {
        readLast(RECORDS_PER_LOG, client.witness, client.history);
    }

    private void append(Client client) throws IOException {
        long value = next++;
        try {
            client.history.write(KEY, value, () -> {
                if (value % RECORDS_PER_LOG == 0) {
                    startLog(client.cairn);
                }
                out.write(Block.of(KEY, value, RECORD_BYTES));
                out.sync();
            });
        } catch (IOException e) {
            next = Math.ceilDiv(next, RECORDS_PER_LOG) * RECORDS_PER_LOG;
            throw e;
        }
    }

    private void startLog(Cairn cairn) throws IOException {
        if (out != null) {
            out.abort();
        }
        out = cairn.create(PATH, CreateOptions.DEFAULT.replacing());
    }

    private static void readLast(int records, Cairn cairn, History history) throws IOException {
        history.read(KEY, () -> {
            try (CairnFile file = cairn.open(PATH, Access.READ)) {
                return verifyTail(file, records);
            }
        });
    }

    private static long verifyTail(CairnFile file, int wanted) throws IOException {
        long size = file.status().size();
        assertThat(size % RECORD_BYTES).as("bytes after the last whole record").isZero();
        int records = (int) Math.min(wanted, size / RECORD_BYTES);
        long skipped = size / RECORD_BYTES - records;
        byte[] tail = Client.read(file, skipped * RECORD_BYTES, records * RECORD_BYTES);
        long value = -1;
        for (int i = 0; i < records; i++) {
            value = Block.valueOf(KEY, Arrays.copyOfRange(tail, i * RECORD_BYTES, (i + 1) * RECORD_BYTES));
            assertThat(value % RECORDS_PER_LOG)
                    .as("the place of record %d", value)
                    .isEqualTo(skipped + i);
        }
        return value;
    }
}
