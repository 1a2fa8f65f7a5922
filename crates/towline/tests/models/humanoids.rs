//! Finding a humanoid's bones, in rigs that are named and shaped as the common tools make them.

use towline::glam::DVec3;
use towline::model::Bone;
use towline::{Model, Pose};

/// Where each joint of a body in a T is, on its left side.
fn joint(part: &str) -> DVec3 {
    DVec3::from(match part {
        "" => [0.0, 0.0, 0.0],
        "hips" => [0.0, 1.0, 0.0],
        "spine" => [0.0, 1.1, 0.0],
        "chest" => [0.0, 1.25, 0.0],
        "upperChest" => [0.0, 1.4, 0.0],
        "neck" => [0.0, 1.6, 0.0],
        "head" => [0.0, 1.7, 0.02],
        "Shoulder" => [0.05, 1.5, 0.0],
        "UpperArm" => [0.2, 1.5, 0.0],
        "LowerArm" => [0.5, 1.5, -0.02],
        "Hand" => [0.75, 1.5, 0.0],
        "palm" => [0.77, 1.5, 0.02],
        "IndexProximal" => [0.85, 1.5, 0.02],
        "IndexIntermediate" => [0.89, 1.5, 0.02],
        "IndexDistal" => [0.92, 1.5, 0.02],
        "ThumbMetacarpal" => [0.78, 1.5, 0.04],
        "UpperLeg" => [0.1, 0.95, 0.0],
        "LowerLeg" => [0.1, 0.5, 0.03],
        "Foot" => [0.1, 0.08, 0.0],
        "Toes" => [0.1, 0.0, 0.12],
        _ => panic!("{part} is no joint"),
    })
}

/// A rig, and the bone that is meant for each name of VRM.
///
/// Each line is a chain: the name of its parent or `-`, and then bones. `name=part` is that part, and
/// `name~part` only lies where it does. A line with `*` stands for both `sides`. `+` is a space.
pub(crate) fn rig(sides: [&str; 2], lines: &str) -> (Model, Vec<(String, usize)>) {
    let (mut bones, mut places, mut meant) = (Vec::<Bone>::new(), Vec::new(), Vec::new());
    for line in lines.lines().filter(|line| !line.trim().is_empty()) {
        let both = [("left", 1.0), ("right", -1.0)].into_iter().zip(sides);
        for ((side, sign), word) in both.take(if line.contains('*') { 2 } else { 1 }) {
            let line = line.replace('*', word);
            let mut words = line.split_whitespace().map(|word| word.replace('+', " "));
            let top = words.next().unwrap();
            let mut parent = bones.iter().position(|bone| bone.name() == Some(&top));
            assert!(parent.is_some() || top == "-", "{top}");
            for word in words {
                let (name, part) = word.split_once(['=', '~']).unwrap_or((&word, ""));
                let place = joint(part) * DVec3::new(sign, 1.0, 1.0);
                let offset = place - parent.map_or(DVec3::ZERO, |parent| places[parent]);
                let bone = Bone::new(Pose::at(offset.x, offset.y, offset.z)).with_name(name);
                if word.contains('=') {
                    let is_sided = part.starts_with(char::is_uppercase);
                    meant.push((
                        [if is_sided { side } else { "" }, part].concat(),
                        bones.len(),
                    ));
                }
                places.push(place);
                bones.push(parent.into_iter().fold(bone, Bone::with_parent));
                parent = Some(bones.len() - 1);
            }
        }
    }
    (Model::new(bones, Vec::new()).unwrap(), meant)
}

#[track_caller]
fn assert_found(sides: [&str; 2], lines: &str) {
    let (model, meant) = rig(sides, lines);
    let named = |pairs: Vec<(String, usize)>| {
        let name = |(role, bone): (String, usize)| (role, model.bones()[bone].name().unwrap());
        std::collections::BTreeSet::from_iter(pairs.into_iter().map(name))
    };
    let (found, meant) = (named(model.humanoid_bones()), named(meant));
    let wrong = Vec::from_iter(found.symmetric_difference(&meant));
    assert!(wrong.is_empty(), "{wrong:?} in {lines}");
}

pub(crate) const WORDS: [&str; 2] = ["Left", "Right"];
pub(crate) const CAPITALS: [&str; 2] = ["L", "R"];
const LETTERS: [&str; 2] = ["l", "r"];

pub(crate) const MIXAMO: &str = "
    - Armature @Hips=hips @Spine=spine @Spine1=chest @Spine2=upperChest @Neck=neck @Head=head @HeadTop_End~head
    @Spine2 @*Shoulder=Shoulder @*Arm=UpperArm @*ForeArm=LowerArm @*Hand=Hand @*HandThumb1=ThumbMetacarpal
    @*Hand @*HandIndex1=IndexProximal @*HandIndex2=IndexIntermediate @*HandIndex3=IndexDistal @*HandIndex4~IndexDistal
    @Hips @*UpLeg=UpperLeg @*Leg=LowerLeg @*Foot=Foot @*ToeBase=Toes @*Toe_End~Toes
    Armature Head";

/// As Blender exports a generated rig with only its deforming bones: the limbs hang from the armature.
pub(crate) const LOOSE_RIGIFY: &str = "
    - rig DEF-spine=hips DEF-spine.001=spine DEF-spine.002=chest DEF-spine.003=upperChest DEF-spine.004=neck DEF-spine.005~neck DEF-spine.006=head
    rig DEF-shoulder.*=Shoulder
    rig DEF-pelvis.*~hips
    rig DEF-upper_arm.*=UpperArm DEF-upper_arm.*.001~UpperArm DEF-forearm.*=LowerArm DEF-forearm.*.001~LowerArm DEF-hand.*=Hand
    rig DEF-f_index.01.*=IndexProximal DEF-f_index.02.*=IndexIntermediate DEF-f_index.03.*=IndexDistal
    rig DEF-thigh.*=UpperLeg DEF-thigh.*.001~UpperLeg DEF-shin.*=LowerLeg DEF-shin.*.001~LowerLeg DEF-foot.*=Foot DEF-toe.*=Toes";

pub(crate) const FULL_RIGIFY: &str = "
    - rig root torso~hips hips~hips tweak_spine~hips ORG-spine~hips
    torso chest~chest tweak_spine.003~upperChest ORG-spine.003~upperChest
    chest MCH-ROT-neck~neck neck~neck MCH-ROT-head~head head~head ORG-spine.006~head
    root DEF-spine=hips DEF-spine.001=spine DEF-spine.002=chest DEF-spine.003=upperChest DEF-spine.004=neck DEF-spine.005~neck DEF-spine.006=head
    ORG-spine.003 shoulder.*~Shoulder
    ORG-spine.003 ORG-shoulder.*=Shoulder DEF-shoulder.*~Shoulder
    ORG-shoulder.* upper_arm_fk.*~UpperArm forearm_fk.*~LowerArm hand_fk.*~Hand
    ORG-shoulder.* ORG-upper_arm.*~UpperArm ORG-forearm.*~LowerArm ORG-hand.*~Hand ORG-palm.01.*~palm
    ORG-shoulder.* DEF-upper_arm.*=UpperArm DEF-upper_arm.*.001~UpperArm DEF-forearm.*=LowerArm DEF-forearm.*.001~LowerArm DEF-hand.*=Hand
    ORG-palm.01.* f_index.01.*~IndexProximal
    ORG-palm.01.* DEF-f_index.01.*=IndexProximal DEF-f_index.02.*=IndexIntermediate DEF-f_index.03.*=IndexDistal
    ORG-spine ORG-thigh.*~UpperLeg ORG-shin.*~LowerLeg ORG-foot.*~Foot ORG-toe.*~Toes
    ORG-spine DEF-thigh.*=UpperLeg DEF-thigh.*.001~UpperLeg DEF-shin.*=LowerLeg DEF-shin.*.001~LowerLeg DEF-foot.*=Foot DEF-toe.*=Toes
    root foot_ik.*~Foot";

#[test]
fn mixamo_is_found_under_any_prefix() {
    for prefix in [
        "",
        "mixamorig:",
        "mixamorig",
        "mixamorig7_",
        "Foot_Soldier_R2_",
        "ik:a|",
    ] {
        assert_found(WORDS, &MIXAMO.replace('@', prefix));
    }
    assert_found(
        WORDS,
        &MIXAMO.replace("@*", "Target_Dummy_*").replace('@', ""),
    );
    assert_found(
        ["left", "right"],
        &MIXAMO.replace("*Fore", "*fore").replace('@', ""),
    );
}

#[test]
fn unreal_is_found_among_its_twists_correctives_and_ik_bones() {
    let limbs = "
        root ik_foot_root ik_foot_*~Foot
        root ik_hand_root ik_hand_gun~Hand ik_hand_*~Hand
        TOP clavicle_*=Shoulder upperarm_*=UpperArm upperarm_twist_01_*~UpperArm upperarm_bicep_*~UpperArm
        upperarm_* lowerarm_*=LowerArm lowerarm_correctiveRoot_*~LowerArm lowerarm_in_*~LowerArm
        lowerarm_* hand_*=Hand wrist_inner_*~Hand
        pelvis thigh_*=UpperLeg thigh_twist_01_*~UpperLeg
        thigh_* calf_*=LowerLeg calf_knee_*~LowerLeg
        calf_* foot_*=Foot ball_*=Toes";
    let four = "- root pelvis=hips spine_01=spine spine_02=chest spine_03=upperChest neck_01=neck head=head";
    assert_found(LETTERS, &[four, &limbs.replace("TOP", "spine_03")].concat());
    let five = "- root pelvis=hips spine_01=spine spine_02~spine spine_03=chest spine_04~chest spine_05=upperChest neck_01=neck neck_02~neck head=head";
    let more = "
        foot_* ankle_fwd_*~Foot
        hand_* index_metacarpal_*~palm index_01_*=IndexProximal index_02_*=IndexIntermediate index_03_*=IndexDistal";
    assert_found(
        LETTERS,
        &[five, &limbs.replace("TOP", "spine_05"), more].concat(),
    );
}

#[test]
fn rigify_is_found_as_a_metarig_and_however_it_is_exported() {
    assert_found(CAPITALS, LOOSE_RIGIFY);
    assert_found(CAPITALS, FULL_RIGIFY);
    let metarig = "
        - metarig spine=hips spine.001=spine spine.002=chest spine.003=upperChest spine.004=neck spine.005~neck spine.006=head face~head
        spine.003 shoulder.*=Shoulder upper_arm.*=UpperArm forearm.*=LowerArm hand.*=Hand palm.01.*~palm f_index.01.*=IndexProximal
        spine pelvis.*~hips
        spine thigh.*=UpperLeg shin.*=LowerLeg foot.*=Foot toe.*=Toes
        foot.* heel.02.*~Foot";
    assert_found(CAPITALS, metarig);
}

#[test]
fn a_biped_has_its_legs_on_its_spine_and_its_arms_on_its_neck() {
    let biped = "
        - Bip01~hips Bip01+Pelvis=hips Bip01+Spine=spine Bip01+Spine1=chest Bip01+Neck=neck Bip01+Head=head Bip01+HeadNub~head
        Bip01 Bip01+Footsteps
        Bip01+Neck Bip01+*+Clavicle=Shoulder Bip01+*+UpperArm=UpperArm Bip01+*+Forearm=LowerArm Bip01+*+Hand=Hand Bip01+*+Finger0=ThumbMetacarpal
        Bip01+*+Hand Bip01+*+Finger1=IndexProximal Bip01+*+Finger11=IndexIntermediate Bip01+*+Finger12=IndexDistal
        Bip01+Spine Bip01+*+Thigh=UpperLeg Bip01+*+Calf=LowerLeg Bip01+*+Foot=Foot Bip01+*+Toe0=Toes";
    assert_found(CAPITALS, biped);
}

#[test]
fn character_creator_has_its_hips_above_its_pelvis_and_a_neck_of_twists() {
    let lines = "
        - @BoneRoot @Hip=hips @Waist=spine @Spine01=chest @Spine02=upperChest @NeckTwist01=neck @NeckTwist02~neck @Head=head
        @Hip @Pelvis~hips
        @Spine02 @*_Clavicle=Shoulder @*_Upperarm=UpperArm @*_Forearm=LowerArm @*_Hand=Hand @*_Index1=IndexProximal
        @*_Forearm @*_ElbowShareBone~LowerArm
        @*_Upperarm @*_UpperarmTwist01~UpperArm
        @Pelvis @*_Thigh=UpperLeg @*_Calf=LowerLeg @*_Foot=Foot @*_ToeBaseShareBone~Toes
        @*_Foot @*_ToeBase=Toes @*_IndexToe1~Toes";
    assert_found(CAPITALS, &lines.replace('@', "CC_Base_"));
}

#[test]
fn the_names_of_vrm_unity_and_vroid_are_found() {
    let lines = "
        - Root #Hips=hips #Spine=spine #Chest=chest #UpperChest=upperChest #Neck=neck #Head=head
        #UpperChest @*_Shoulder=Shoulder @*_UpperArm=UpperArm @*_LowerArm=LowerArm @*_Hand=Hand @*_Index1=IndexProximal
        #Hips @*_UpperLeg=UpperLeg @*_LowerLeg=LowerLeg @*_Foot=Foot @*_ToeBase=Toes";
    assert_found(
        CAPITALS,
        &lines.replace('#', "J_Bip_C_").replace('@', "J_Bip_"),
    );
    assert_found(WORDS, &lines.replace(['#', '@', '_'], ""));
    let spaced = lines
        .replace(['#', '@'], "")
        .replace("_Upper", "+")
        .replace("_LowerArm", "+elbow");
    assert_found(
        WORDS,
        &spaced
            .replace("_LowerLeg", "+knee")
            .replace("_Hand", "+wrist")
            .replace("_Foot", "+ankle"),
    );
}

#[test]
fn a_shoulder_is_an_upper_arm_where_an_elbow_hangs_from_it() {
    let joints = "
        - Pelvis=hips Spine1=spine Neck=neck Head=head
        Spine1 *Collar=Shoulder *Shoulder=UpperArm *Elbow=LowerArm *Wrist=Hand
        Pelvis *Hip=UpperLeg *Knee=LowerLeg *Ankle=Foot *Foot=Toes";
    assert_found(WORDS, joints);
    assert_found(WORDS, &joints.replace("*Collar=Shoulder", ""));
    assert_found(
        WORDS,
        &joints.replace("*Elbow", "*Arm").replace("*Wrist", "*Hand"),
    );
}

#[test]
fn a_lower_limb_without_a_known_name_is_found_between_its_neighbours() {
    let lines = MIXAMO.replace('@', "").replace("*ForeArm", "*Elle");
    assert_found(WORDS, &lines.replace("*Leg", "*Wade"));
}

#[test]
fn ik_bones_and_meshes_are_no_limbs_and_a_hand_may_be_below_a_wrist() {
    let lines = "
        - Rig Knight_Head
        Rig Knight_ArmLeft Knight_LegLeft
        Rig root IK-foot.*~Foot kneeIK.*~LowerLeg handIK.*~Hand
        root hips=hips spine=spine chest=chest head=head
        chest upperarm.*=UpperArm lowerarm.*=LowerArm wrist.*~Hand hand.*=Hand handslot.*~Hand
        hips upperleg.*=UpperLeg lowerleg.*=LowerLeg foot.*=Foot toes.*=Toes";
    assert_found(LETTERS, lines);
}

#[test]
fn a_foot_may_hang_from_the_root() {
    let lines = "
        - Root Body=hips Torso=spine Head=head
        Root Foot.*=Foot
        Root PoleTarget.*~LowerLeg
        Torso UpperArm.*=UpperArm LowerArm.*=LowerArm Fist.*=Hand
        Body UpperLeg.*=UpperLeg LowerLeg.*=LowerLeg LowerLeg.*_end~Foot";
    assert_found(CAPITALS, lines);
}

#[test]
fn a_beast_on_four_legs_and_a_body_without_arms_are_no_humanoids() {
    let (upright, _) = rig(WORDS, &MIXAMO.replace('@', ""));
    let mut bones = upright.bones().to_vec();
    let stooped = bones[2]
        .rest()
        .with_rotation(towline::math::axis_angle(DVec3::X, 1.5));
    bones[2] = Bone::new(stooped).with_name("Spine").with_parent(1);
    assert_eq!(Model::new(bones, Vec::new()).unwrap().humanoid_bones(), []);
    let armless = MIXAMO
        .replace('@', "")
        .replace("Arm=", "Wing=")
        .replace("*Hand", "*Claw");
    assert_eq!(rig(WORDS, &armless).0.humanoid_bones(), []);
}

#[test]
fn declared_bones_win_over_names_and_are_checked() {
    let (model, _) = rig(WORDS, &MIXAMO.replace('@', ""));
    let declared = model
        .clone()
        .with_humanoid(&[("hips", 2), ("leftLittleDistal", 5)]);
    let expected = [("hips".to_owned(), 2), ("leftLittleDistal".to_owned(), 5)];
    assert_eq!(declared.unwrap().humanoid_bones(), expected);
    for (bones, cause) in [
        (&[("hips", 1), ("tail", 2)][..], "\"tail\" is not a name"),
        (&[("hips", 999)], "does not exist"),
        (&[("hips", 1), ("spine", 1)], "twice"),
        (&[("spine", 1)], "\"hips\" is missing"),
    ] {
        let message = model.clone().with_humanoid(bones).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
