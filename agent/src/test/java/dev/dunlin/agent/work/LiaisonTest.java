package dev.dunlin.agent.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Channel;
import dev.dunlin.api.JobSpec;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.Restraint;
import dev.dunlin.protocol.ToAgent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LiaisonTest implements Liaison.Effects {
    private static final long SECOND = 1_000_000_000;
    private static final ToAgent WELCOME = new ToAgent.Welcome(2000, 10_000);

    private final Workload workload = new Workload();
    private final List<FromAgent.Frame> sent = new ArrayList<>();
    private final List<Long> leaseSeconds = new ArrayList<>();
    private final List<Boolean> hopeless = new ArrayList<>();
    private Liaison liaison = liaison(0, null);
    private int instances;
    private int hangUps;

    private Liaison liaison(long embeddedJob, Results predecessor) {
        Resources offer = Resources.of(1, 0, Map.of());
        return new Liaison(
                workload,
                () -> new AgentProfile("a", "i" + ++instances, offer, embeddedJob, 0, null, null, null),
                predecessor,
                this,
                0);
    }

    private void hear(long atSeconds, long acknowledged, ToAgent... messages) {
        liaison.received(new ToAgent.Frame(acknowledged, List.of(messages)), atSeconds * SECOND);
    }

    private void join() {
        liaison.opened(0);
        hear(0, 0, WELCOME);
    }

    private FromAgent write(int bytes) {
        FromAgent chunk = new FromAgent.Chunk(1, 1, 1, Channel.STDOUT, 0, new byte[bytes]);
        workload.outbox().add(chunk);
        liaison.flush(0);
        return chunk;
    }

    @Test
    void theLeaseRunsFromTheSendingOfTheNewestFrameThatWasAnswered() {
        liaison.opened(SECOND);
        hear(2, 0, WELCOME);
        liaison.tick(3 * SECOND);
        liaison.tick(5 * SECOND);
        hear(6, 0, new ToAgent.Forget(1));
        assertThat(leaseSeconds).containsExactly(9L);
        hear(30, sent.get(1).sequence());
        assertThat(leaseSeconds).containsExactly(9L, 11L);
    }

    @Test
    void aHelloWithoutAnAnswerIsGivenUpWithinTheLease() {
        join();
        liaison.broken();
        liaison.opened(SECOND);
        liaison.tick(4 * SECOND);
        assertThat(hangUps).isZero();
        liaison.tick(6 * SECOND);
        assertThat(hangUps).isOne();
    }

    @Test
    void anEmbeddedAgentNeverSuspends() {
        liaison = liaison(7, null);
        join();
        liaison.tick(1000 * SECOND);
        hear(1000, 1, new ToAgent.Reset());
        assertThat(leaseSeconds).isEmpty();
    }

    @Test
    void aResetEndsTheLeaseAndTheNextInstanceNamesTheLast() {
        join();
        String first = ((FromAgent.Hello) sent.getFirst().messages().getFirst())
                .profile()
                .instance();
        write(1);
        hear(1, 1, new ToAgent.Reset());
        assertThat(leaseSeconds).containsExactly(8L, 1L);
        liaison.opened(2 * SECOND);
        var hello = (FromAgent.Hello) sent.getLast().messages().getFirst();
        assertThat(hello.predecessor()).isEqualTo(new FromAgent.Predecessor(first, 0));
        assertThat(hello.profile().instance()).isNotEqualTo(first);
        assertThat(workload.outbox().settled()).isTrue();
    }

    @Test
    void onlyRefusalsMakeANewAgentGiveUp() {
        for (int i = 0; i < 20; i++) {
            liaison.opened(0);
            hear(0, 0, new ToAgent.Deferred("wait"));
        }
        assertThat(hopeless).containsOnly(false);
        for (int i = 0; i < 7; i++) {
            liaison.opened(0);
            hear(0, 0, new ToAgent.Refused("taken"));
        }
        assertThat(hopeless).containsOnlyOnce(true);
    }

    @Test
    void thePredecessorsResultsStayOnDiskUntilAWelcome() {
        FromAgent chunk = new FromAgent.Chunk(1, 1, 1, Channel.STDOUT, 0, new byte[1 << 20]);
        liaison = liaison(0, new Results("old", List.of(chunk, chunk)));
        liaison.opened(0);
        assertThat(((FromAgent.Hello) sent.getFirst().messages().getFirst()).predecessor())
                .isEqualTo(new FromAgent.Predecessor("old", 2));
        assertThat(sent).hasSize(3);
        assertThat(liaison.takeUnkept()).isNull();
        hear(0, 0, WELCOME);
        assertThat(liaison.takeUnkept().replace()).isTrue();
    }

    @Test
    void aCheckpointThatIsNotAcknowledgedGoesToDiskAndOverTheNextLink() {
        join();
        FromAgent note = new FromAgent.Note(1, 1, 1, null, new byte[] {1});
        workload.outbox().add(note);
        liaison.flush(0);
        assertThat(liaison.takeUnkept().results().messages()).containsExactly(note);

        liaison.broken();
        sent.clear();
        join();
        liaison.flush(0);

        assertThat(sent).flatMap(FromAgent.Frame::messages).containsOnlyOnce(note);
    }

    @Test
    void onlyWhatIsStillOwedGoesToDiskAndOnlyOnce() {
        join();
        liaison.takeUnkept();
        write(1);
        hear(0, 1);
        assertThat(liaison.takeUnkept()).isNull();
        FromAgent second = write(2);
        assertThat(liaison.takeUnkept().results().messages()).containsExactly(second);
        liaison.broken();
        FromAgent third = write(3);
        join();
        assertThat(liaison.takeUnkept().results().messages()).containsExactly(third);
        hear(0, sent.getLast().sequence());
        assertThat(liaison.takeUnkept())
                .matches(keep -> keep.replace() && keep.results().messages().isEmpty());
    }

    @Test
    void theDiskHoldsABoundedAmountEvenIfSomethingIsAlwaysOwed() {
        join();
        int megabytes = 0;
        for (int sequence = 1; sequence < 300; sequence++) {
            sent.clear();
            write(1 << 20);
            hear(0, sequence - 2);
            Liaison.Keep keep = liaison.takeUnkept();
            megabytes =
                    (keep.replace() ? 0 : megabytes) + keep.results().messages().size();
            assertThat(megabytes).isBetween(Math.min(sequence, 2), 96);
        }
    }

    @Override
    public void send(FromAgent.Frame frame) {
        sent.add(frame);
    }

    @Override
    public void leaseUntil(long deadlineNanos) {
        leaseSeconds.add(deadlineNanos / SECOND);
    }

    @Override
    public void turnedAway(String reason, boolean givesUp) {
        hopeless.add(givesUp);
    }

    @Override
    public void hangUp() {
        hangUps++;
    }

    @Override
    public void define(long job, JobSpec definition) {}

    @Override
    public void forget(long job) {}

    @Override
    public void fill(Lane lane) {}

    @Override
    public void joined(AgentProfile profile, long heartbeatMillis) {}

    @Override
    public void ordered(Restraint order) {}

    @Override
    public void wasReset() {}
}
