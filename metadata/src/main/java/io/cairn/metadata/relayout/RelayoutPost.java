package io.cairn.metadata.relayout;

import io.cairn.metadata.consult.Mail;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.relayout.RelayoutQueue.Stage;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.Letter;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.RelayoutTask;

/** Gives a task to the shard that has its inode. */
public final class RelayoutPost {
    private final SpanningTransaction span;
    private final Mail mail;

    public RelayoutPost(SpanningTransaction span, Mail mail) {
        this.span = span;
        this.mail = mail;
    }

    public boolean isForeign(long inode) {
        return !span.isAlone() && !span.owns(inode) && shardOf(inode) != 0;
    }

    public void send(long inode, Stage stage, RelayoutTask.Builder task) {
        Letter.Builder letter = Letter.newBuilder().setInode(inode);
        mail.post(span, shardOf(inode), stage == Stage.SEARCH ? letter.setSearch(task) : letter.setCopy(task));
    }

    /** Whether a search in any shard may have been under way as a directory was renamed. */
    boolean anySearched() {
        return Questions.askAll(span, Question.newBuilder().setSearching(true)).stream()
                .anyMatch(Finding::getYes);
    }

    private int shardOf(long inode) {
        int shown = span.shownFrom(inode);
        return shown == 0 ? span.shardOfInode(inode) : shown;
    }
}
