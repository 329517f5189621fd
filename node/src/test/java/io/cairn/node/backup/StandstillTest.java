package io.cairn.node.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class StandstillTest {
    private final EmbeddedChannel clock = new EmbeddedChannel();
    private final Standstill standstill = new Standstill(clock.eventLoop());
    private final List<Integer> heard = new ArrayList<>();

    @Test
    void messagesWaitAndThenPassInOrder() {
        clock.freezeTime();
        standstill.pass(() -> heard.add(1));
        standstill.begin(7);
        standstill.pass(() -> heard.add(2));
        standstill.pass(() -> heard.add(3));
        assertThat(standstill.release(8)).isFalse();
        assertThat(heard).containsExactly(1);

        assertThat(standstill.release(7)).isTrue();
        assertThat(heard).containsExactly(1, 2, 3);
    }

    @Test
    void oneThatRanOutLetsMessagesPassAndDoesNotCount() {
        standstill.begin(7);
        standstill.pass(() -> heard.add(1));

        clock.advanceTimeBy(Standstill.LIMIT.toSeconds(), TimeUnit.SECONDS);
        clock.runScheduledPendingTasks();

        assertThat(heard).containsExactly(1);
        assertThat(standstill.release(7)).isFalse();
    }
}
