package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.Forward;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** The time in which a disk plays one part in one chain version. What was started in a term stops with it. */
final class Term {
    final Host host;
    final Copy copy;
    /** As it was when the term began. */
    final Group group;
    /** The serving members, head first. */
    final List<Long> chain;

    private boolean over;

    Term(Host host, Copy copy, Group group) {
        this.host = host;
        this.copy = copy;
        this.group = group;
        this.chain = group.getMembersList().stream()
                .filter(member -> member.getState() == Member.State.SERVING)
                .map(Member::getDisk)
                .toList();
    }

    long version() {
        return group.getVersion();
    }

    long head() {
        return chain.getFirst();
    }

    /** The serving members but this one. */
    List<Long> others() {
        return chain.stream().filter(disk -> disk != host.id).toList();
    }

    /** The serving members that held all that was acknowledged when the term began. */
    List<Long> trusted() {
        return chain.stream().filter(this::trusts).toList();
    }

    boolean trusts(long disk) {
        return group.getActiveDisksList().contains(disk);
    }

    void end() {
        over = true;
    }

    boolean isOver() {
        return over;
    }

    Runnable ifCurrent(Runnable step) {
        return () -> {
            if (!over) {
                step.run();
            }
        };
    }

    void send(long disk, ChainMessage.Builder message) {
        send(disk, message, List.of());
    }

    /** Takes over the payload. */
    void send(long disk, ChainMessage.Builder message, List<ByteBuf> payload) {
        host.send(disk, copy.group, version(), message, payload);
    }

    /** The caller keeps the payload. */
    void forward(long disk, Forward forward, ByteBuf payload) {
        List<ByteBuf> bytes = payload.isReadable() ? List.of(payload.retainedDuplicate()) : List.of();
        send(disk, ChainMessage.newBuilder().setForward(forward), bytes);
    }

    void tell(ChainEvent.Kind kind) {
        host.outbox.tell(ChainEvent.newBuilder()
                .setKind(kind)
                .setGroup(copy.group)
                .setVersion(version())
                .setDisk(host.id)
                .build());
    }

    void note(Incident incident) {
        host.outbox.note(incident, copy.id);
    }
}
