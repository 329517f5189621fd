package io.cairn.system.fault.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One client's chains of making, renaming and deleting names. None of these can succeed twice, so one that ran again
 * for a retry fails, and one that was lost shows in the next listing.
 */
final class Names implements Workload {
    private static final CairnPath DIRECTORY = CairnPath.of("/names");
    private static final int MOST = 16;

    private final List<String> expected = new ArrayList<>();

    @Override
    public void prepare(Client client) throws IOException {
        client.cairn.createDirectory(DIRECTORY);
    }

    @Override
    public void change(Client client) throws IOException {
        audit(client);
        Cairn cairn = client.cairn;
        CairnPath fresh = DIRECTORY.resolve("n" + client.history.newValue());
        int pick = client.random.nextInt(MOST);
        boolean either = client.random.nextBoolean();
        if (pick >= expected.size()) {
            client.history.change(
                    either
                            ? () -> cairn.createDirectory(fresh)
                            : () -> cairn.create(fresh).close());
            expected.add(fresh.name());
        } else if (either) {
            client.history.change(() -> cairn.renameWithoutReplacing(DIRECTORY.resolve(expected.get(pick)), fresh));
            expected.set(pick, fresh.name());
        } else {
            client.history.change(() -> cairn.delete(DIRECTORY.resolve(expected.get(pick))));
            expected.remove(pick);
        }
    }

    @Override
    public void audit(Client client) throws IOException {
        assertThat(client.history.ask(() -> client.witness.list(DIRECTORY).toList()))
                .map(entry -> entry.path().name())
                .containsExactlyInAnyOrderElementsOf(expected);
    }
}
