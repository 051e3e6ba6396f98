"""The tuned constants of tracking. Residuals are root mean squares, in units of the face's contrast."""

import math

# Time
MIN_INTERVAL = 0.001  # seconds; frames closer together are taken to be this far apart
MAX_INTERVAL = 0.25  # seconds; frames further apart are taken to be this far, since no motion carries over longer

# When the aligner runs
KEYFRAME_SHARE = 0.183  # of the frames, at most, however slowly they come
KEYFRAME_RATE = 5.7  # keyframes a second, at most, however fast frames come
KEYFRAME_SAVINGS = 4.0  # keyframes that may be saved up for a burst of movement
KEYFRAME_DEBT = 10.0  # keyframes that emergencies may run up, to be repaid by going without
KEYFRAME_GAP = 0.095  # seconds between keyframes at least, short of an emergency
KEYFRAME_PERIOD = 0.72  # seconds between keyframes when nothing asks for one
DRIFTING = 0.9  # the shot's correlation with its recent past, under which that debt is forgiven
EARLY_KEYFRAMES = 6  # a face's first ones come as fast as they are earned, to average out the aligner's noise

# When a face may have gone
SUDDEN_RESIDUAL = 0.35  # a residual above this, if it has just risen, calls for a keyframe and a check of who it is
SUDDEN_RISE = 1.6  # times the last frame's residual, which counts as such a rise
LOST_RESIDUAL = 0.48  # above it the face has probably gone, however slowly it rose
LOST_RISE = 1.1  # times the least residual since the last keyframe, which that also needs: some faces never fit well
BARE_LOST_RESIDUAL = 0.8  # without keyframes, above it the face counts as lost
BLURRED_ODDS = 3.5  # log odds under which a held face is in doubt: its id is not checked, and it is aligned again
LEAP = 0.04  # face widths that the `network` algorithm's points may move in a frame without a check of who it is

# What a keyframe teaches
COVERED_ODDS = 1.0  # log odds of a hand in front of the face, from which it is neither learned nor checked
CLEAR_ODDS = 0.0  # those to which they must fall again before it is learned
TEACHING_ODDS = 2.0  # log odds of a face that a keyframe needs in order to be learned

# Which models are fitted
VIEW_LIMITS = math.radians(37), math.radians(66)  # yaws at which the next model, turned or in profile, takes over
VIEW_HYSTERESIS = math.radians(3)  # past such a limit before the model changes, so that it does not flicker

# How the close-ups steer the points. Errors are in face widths.
FIT_ERROR = 0.004  # that a fit's lids and lips are expected to gain in a frame
ALIGNER_ERROR = 0.22  # times the aligner's own expected error, at which its lids and lips are weighed
STEERING_SURPRISE = 0.35  # the share of a squared disagreement that is put down to the points, not the close-up
READ_AGAIN = 0.03  # between a fit and the aligner, from which the close-ups were cut in the wrong place

# The filter
CORRECTION_TIME = 0.055  # seconds in which all but 1/e of a keyframe's correction is let in
SETTLING_TIME = 0.54  # seconds in which the points close all but 1/e of a gap that is smaller than their noise
FOLLOWING_TIME = 0.015  # the same for a large gap: a lag of 4 ms at 30 frames a second, which takes out some jitter
NETWORK_JITTER = 0.7  # of its expected error: movement of the aligner's points that may be only jitter

# Identities. A likeness is the dot product of two of the embedder's vectors.
SAME_PERSON = 0.75  # the likeness that a face needs to be an absent person's, when nothing else speaks for it
SAME_PLACE = 0.66  # the likeness that it needs in the same shot, where the person has just been
CROWD_DOUBT = 0.05  # likeness that is added to the first for each e-fold more people in view
DISTINCT_WIDTH = 36.0  # pixels; on a wider face that falls in proportion
CROWD_CHURN = 0.6  # how fast a place stops speaking for somebody, a second and for each other person who may take it
STILL_SAME = 0.67  # the likeness that a held face must keep to its person's views
ANOTHER_PERSON = 0.52  # a likeness under which a held face is somebody else's at once
SECOND_LOOK = 0.6  # a likeness under which a held face is looked at again, in a better crop, before it is judged
TURN_ALLOWANCE = 0.3  # likeness that a held face is forgiven for each radian that it has turned since its newest view
BLUR_ALLOWANCE = 12.0  # and for each face width by which the aligner's expected error has changed since then
USUAL_LOSS = 0.15  # of those two, which is not forgiven: two people differ by that much too
MAX_ALLOWANCE = 0.3  # likeness that it is forgiven in all
HANDLED_TIME, HANDLED_ALLOWANCE = 1.0, 0.12  # seconds after a face was not clear, and the likeness forgiven meanwhile
SCENE_ALLOWANCE = (
    0.12  # likeness that it is forgiven in a shot that has not drifted, where no dissolve can be under way
)
STEADY_SCENE = 0.8, 0.95  # correlations with the shot's recent past, between which that comes in
SCENE_TIME = 1.0  # seconds over which that past is averaged
DOUBT_TIME = 0.05  # seconds for which a held face may be between STILL_SAME and ANOTHER_PERSON
CHECK_PERIOD = 0.095  # seconds between checks of a held face, which are made on keyframes, while its look is changing
CALM_RESIDUAL = 0.2  # while the fit stays under it, the look is not changing, and is checked only when a view is due
BRIEF_ABSENCE = 1.5  # seconds for which a person's last place speaks for them
ASSOCIATION_GATE = 1.5  # face widths from that place within which it does
WALKING_SPEED = 3.0  # face widths by which that grows in each second of absence
VIEWS = 24  # kept of each person
VIEW_PERIOD = 0.38  # seconds between them
REMEMBERED = 8  # absent people who are kept, with their personal models, beyond the number of faces
CUT = 0.7  # consecutive frames whose thumbnails correlate less belong to different shots
CUT_DROP = 0.3  # provided that the correlation fell by this much: a shaken camera keeps it low

# When to search
WATCH_TIME = 0.68  # seconds for which a lost face is sought where it was, on every frame
RESERVE_TIME = 0.15  # seconds for which a lost face's place is not given to somebody else
SEARCH_PERIOD = 0.195  # seconds between searches while some face is held and there is room for another
EAGER_TIME = 3.0  # seconds for which an empty live source is searched on every frame, which covers all of 1080p
IDLE_PERIOD = 0.19  # seconds between searches after that, so that an empty room costs little
FULL_PERIOD = 0.85  # seconds between searches while all places are taken
MUCH_LARGER = 1.9  # times a held face's width, from which another takes its place
SURE_ODDS = 7.0  # log odds of a face; a track that has never reached them may be a pattern on the wall
UNSURE_HELD_ODDS = 3.0  # log odds of a face that such a track needs in order to be kept
RUNNERS_UP = 3  # further faces confirmed where the largest may not be the one that is wanted
