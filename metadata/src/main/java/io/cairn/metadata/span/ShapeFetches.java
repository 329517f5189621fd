package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.PEEK;

import io.cairn.protocol.wire.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets the requests that miss one copy wait for one fetch, since all that are at work in a directory miss it at once when
 * it changes. They take nothing from the reply, which may be older than they are, but only try again.
 */
final class ShapeFetches {
    private record Follower(Hand hand, Consumer<@Nullable Failure> then) {}

    private final Map<Want, List<Follower>> inFlight = new HashMap<>();

    /** @param send makes the fetch, unless another's may do, and tells its argument the outcome */
    void join(
            Hand hand,
            Detour.Missing missing,
            Consumer<@Nullable Failure> then,
            Consumer<Consumer<@Nullable Failure>> send) {
        if (!mayShare(hand, missing)) {
            send.accept(then);
            return;
        }
        Want want = missing.wants.getFirst();
        List<Follower> followers = new ArrayList<>();
        List<Follower> earlier = inFlight.putIfAbsent(want, followers);
        if (earlier != null) {
            earlier.add(new Follower(hand, then));
            return;
        }
        send.accept(failure -> {
            inFlight.remove(want);
            boolean wasCopy = failure == null && hand.tookCopy;
            then.accept(failure);
            for (Follower follower : followers) {
                follower.hand().fetchesAlone |= !wasCopy;
                follower.then().accept(null);
            }
        });
    }

    private static boolean mayShare(Hand hand, Detour.Missing missing) {
        return missing.calls.isEmpty()
                && missing.wants.size() == 1
                && missing.wants.getFirst().unit().getGrip() == PEEK
                && !missing.wants.getFirst().unit().getExact()
                && !hand.isHolding()
                && !hand.passesOwned
                && !hand.fetchesAlone;
    }
}
