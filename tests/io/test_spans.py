import pytest

from actlib.io.spans import read_spans

WANTED = [(1.5, 3.25, "squat"), (62.0, 64.5, "high kick")]
TABLES = {
    "plain": "start,end,label\n1.5,3.25,squat\n62,64.5,high kick",
    "semicolons": "Monday\n\nAction;Start (s);End (s);\nsquat;1,5;3,25;\nhigh kick;62;64,5;",
    "milliseconds": "onset_ms,duration_ms,label\n1500,1750,squat\n62000,2500,high kick",
    "clock": "Start time,End time,Label\n0:01.5,0:03.25,squat\n1:02,1:04.5,high kick",
    "ELAN": (
        '"#file:///a.mp4 -- offset: 0, duration: 00:01:10.000 / 70.000 / 70000"\n\n'
        "moves\t\t00:00:01.500\t1.5\t00:00:03.250\t3.25\t00:00:01.750\t1.75\tsquat\n"
        "moves\t\t00:01:02.000\t62.0\t00:01:04.500\t64.5\t00:00:02.500\t2.5\thigh kick"
    ),
    "ELAN in ms": "t\t7\t1500\t3250\t1750\tsquat\nt\t7\t62000\t64500\t2500\thigh kick",
    "ELAN by tier": (
        '"Begin Time - msec"\t"End Time - msec"\t"Duration - msec"\t"moves"\n'
        '1500\t3250\t1750\t"squat"\n62000\t64500\t2500\t"high kick"'
    ),
    "BORIS aggregated": (
        "Observation id,Media file,Total length,FPS,Start time,Subject,Behavior,Behavior type,"
        "Start (s),Stop (s),Duration (s)\n"
        "one,C:/a.mp4,70,25.0,2000-01-01T00:00:00,No focal subject,squat,STATE,1.500,3.250,1.750\n"
        "one,C:/a.mp4,70,25.0,2000-01-01T00:00:00,No focal subject,high kick,STATE,"
        "62.000,64.500,2.500"
    ),
    "BORIS tabular": (
        "Observation id,Observation duration,Time offset (s),FPS,Subject,Behavior,"
        "Behavior type,Time\n"
        "one,63,0,25,,squat,START,1.500\none,63,0,25,,squat,STOP,3.250\n"
        "one,63,0,25,,high kick,START,62.000\none,63,0,25,,high kick,STOP,64.500"
    ),
    "ELAN with ids": (
        "Begin Time - ss.msec\tEnd Time - ss.msec\tmoves\n"
        "1.5\t3.25\tsquat  [a1]\n62.0\t64.5\thigh kick  [a2]"
    ),
    "Audacity": "1.500000\t3.250000\tsquat\n\\\t-1.000000\t6334.5\n62.000000\t64.500000\thigh kick",
    "BORIS with an offset": (
        "Observation id\tTime offset (s)\tFPS (frame/s)\tBehavior\tStart (s)\tStop (s)\tComment\n"
        "take 1\t20.000\t25.000\tsquat\t21.500\t23.250\t\n"
        "take 1\t20.000\t25.000\thigh kick\t82.000\t84.500\t"
    ),
    "BORIS 7 with an offset": (
        "Time offset (s)\t-1.0\n\nTime\tBehavior\tStatus\n0.5\tsquat\tSTART\n2.25\tsquat\tSTOP\n"
        "61\thigh kick\tSTART\n63.5\thigh kick\tSTOP"
    ),
    "BORIS 7": (
        "Observation id\tone\n\nMedia file(s)\n\nPlayer #1\ta.mp4\n\nTime offset (s)\t0.0\n\n"
        "Time\tMedia file path\tTotal length\tFPS\tSubject\tBehavior\tComment\tStatus\n"
        "1.500\ta.mp4\t70\t25\t\tsquat\t\tSTART\n3.250\ta.mp4\t70\t25\t\tsquat\t\tSTOP\n"
        "62.000\ta.mp4\t70\t25\t\thigh kick\t\tSTART\n64.500\ta.mp4\t70\t25\t\thigh kick\t\tSTOP"
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "spans.txt").write_text(text, "utf-8")
        return read_spans(tmp_path / "spans.txt", **options)

    return read


@pytest.mark.parametrize("name", TABLES)
def test_every_form_gives_the_same_spans(read, name):
    assert [mark[:3] for mark in read(TABLES[name])] == WANTED


def test_names_subjects_rates_and_frames(read):
    assert read(TABLES["BORIS aggregated"])[0][3:] == (("C:/a.mp4", "one"), "", False, 25)
    assert read("file,person,start_frame,end_frame,label\na,Ann,3,9,4") == [
        (3, 9, "4", ("a",), "Ann", True, None)
    ]
    (mark,) = read("t\tAnn\t1.0\t2.0\t4\ta.eaf\t/x/a.eaf")
    assert mark[:5] == (1, 2, "4", ("a.eaf",), "Ann")
    assert read("start,end,label\n1500,3250,squat", unit="ms")[0][:3] == WANTED[0]


def test_boris_runs_on_through_its_videos(read):
    first = "one,player #1:a.mp4;b.mp4|player #2:c.mp4,5,60.000;30.000|90.000,25.000;50.000|10.000"
    marks = read(
        "Observation id,Source,Time offset (s),Media duration (s),FPS (frame/s),Behavior,Start (s),"
        f"Stop (s)\n{first},wave,6,7\n{first},kick,64,67\n{first},squat,75,78"
    )
    assert [(*mark[:4], mark.fps) for mark in marks] == [
        (1, 2, "wave", ("a.mp4",), 25),
        (59, 60, "kick", ("a.mp4",), 25),
        (0, 2, "kick", ("b.mp4",), 50),
        (10, 13, "squat", ("b.mp4",), 50),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "left\t1.0\t2.0\twave\nright\t3.0\t4.0\tpunch",
        "Begin Time - ss.msec\tEnd Time - ss.msec\tleft\tright\n1\t2\twave\t\n3.0\t4.0\t\tpunch",
        "Subject,Behavior,Start (s),Stop (s)\nleft,wave,1,2\nright,punch,3,4",
    ],
)
def test_one_of_several_tiers_must_be_chosen(read, text):
    with pytest.raises(ValueError, match=r"'left', 'right'.*tier="):
        read(text)
    assert [mark[:3] for mark in read(text, tier="right")] == [(3, 4, "punch")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\na,squat", "needs a header"),
        ("a,30,60,squat", "needs a header"),
        ("start,end,label", "no actions"),
        ("start,end\n1,2", "no column named label"),
        ("start,end,remark\n1,2,fine", "no column named label"),
        ("start,end,label\n1,,squat", "line 2: a time is missing"),
        ("start,end,label\n1,2,", "line 2: the label is missing"),
        ("start,end,label\n2,1,squat", "line 2: .* impossible"),
        ("start,end,label\n1,soon,squat", "line 2 has 'soon'"),
        ("t\t1.0\t2.5\t1.5\t", "line 1: the label is missing"),
        ("t\t1.0\t2.5\t1.5\t\nt\t3.0\t4.0\t1.0\tsquat", "line 1: the label is missing"),
        ("start,end,label\n1,2,squat\n3,4,Squat", "only in case"),
        ("start,end,label,action\n1,2,a,b", "both be the label"),
        ("Time,Behavior,Status\n1,squat,START", "line 2: .* no STOP"),
        ("Time,Behavior,Status\n1,squat,STOP", "line 2: .* alternate"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=rf"spans\.txt: .*{cause}"):
        read(text)
